//! Checks for processors that have more or less than the target's own.

use alloc::{collections::BTreeSet, format, string::String, vec::Vec};

use super::{
    Bench, Oracle, Subject,
    bench::Done,
    report,
    sample::{samples, samples_with},
};
use crate::{Features, Guard, engine::Dialect};

impl<D: Dialect> Subject<D> {
    fn assemble_with(&self, features: Features, line: &str) -> Result<Done, String> {
        let mut bench = Bench::new(self.set);
        bench.state.features = features;
        bench.assemble(line)
    }

    /// Every row that only `features` has gives the oracle's bytes, as written and as printed.
    pub fn further_rows_agree(&self, features: Features, oracle: &Oracle) {
        let usual = self.set.0.filter(self.set.0.features(), Guard::Always).features;
        let is_further =
            |(row, line): &(u16, String)| !usual.has(*D::TABLES.traits(*row).features) && !(oracle.errs_on)(line);
        let (rows, lines): (Vec<u16>, Vec<String>) =
            samples_with(self, features).into_iter().filter(is_further).unzip();
        assert!(!rows.is_empty());
        let (mut confirmed, mut faults) = (BTreeSet::new(), Vec::new());
        for ((&row, line), theirs) in rows.iter().zip(&lines).zip(oracle.assemble(&lines)) {
            let Some(theirs) = theirs else { continue };
            let again = |done: Done| Ok([done.slot, self.assemble_with(features, &done.printed)?.slot]);
            match self.assemble_with(features, line).and_then(again) {
                Ok(ours) if ours == [theirs; 2] => _ = confirmed.insert(row),
                ours => faults.push(format!("{line}: {ours:?}, not {theirs:?}")),
            }
        }
        let doubted = rows.iter().zip(&lines).filter(|(row, _)| confirmed.insert(**row));
        faults.extend(doubted.map(|(_, line)| format!("{line}: the oracle does not know this form")));
        report(&faults);
    }

    /// Of the lines on which Lathe and GNU as agree for the target, `features` takes just those that `oracle` does.
    pub fn subset_agrees(&self, features: Features, oracle: &Oracle) {
        let lines: Vec<String> =
            samples(self).into_iter().map(|(_, line)| line).filter(|line| !line.contains(';')).collect();
        let is_agreed = |(line, gnu): &(String, Option<_>)| {
            Bench::new(self.set).assemble(line).is_ok_and(|done| !done.warned && Some(done.slot) == *gnu)
        };
        let whole = self.gnu.assemble(&lines);
        let lines: Vec<String> = lines.into_iter().zip(whole).filter(is_agreed).map(|(line, _)| line).collect();
        let mut faults = Vec::new();
        for (line, theirs) in lines.iter().zip(oracle.assemble(&lines)).filter(|(line, _)| !(oracle.errs_on)(line)) {
            let ours = self.assemble_with(features, line).map(|done| done.slot);
            if ours.as_ref().ok() != theirs.as_ref() {
                faults.push(format!("{line}: {ours:?}, not {theirs:?}"));
            }
        }
        report(&faults);
    }
}

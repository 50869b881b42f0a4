//! A profile for a terminal.

use std::{cmp::Reverse, fmt::Write};

use super::{Cost, Function, Profile, change, grouped, pairs, totals};

const FUNCTIONS: usize = 20;
const LINES: usize = 10;

/// The totals, the costliest functions with their hot loops, and the costliest lines.
pub fn table(new: &Profile, old: Option<&Profile>) -> String {
    let mut out = format!("{}\n\n", new.caption());
    for (name, now, before) in totals(new, old) {
        let before = before.map(|before| format!("  {} from {}", change(before, now), grouped(before)));
        _ = writeln!(out, "{:>15} {name}{}", grouped(now), before.unwrap_or_default());
    }
    let row = |cells: [String; 6], name: &str| {
        let [share, count, cycles, bytes, count_before, bytes_before] = cells;
        let cycles = if new.is_sampled { String::new() } else { format!("{cycles:>16}") };
        let before = old.map(|_| format!("{count_before:>15}{bytes_before:>13}")).unwrap_or_default();
        format!("{share:>6}{count:>15}{cycles}{bytes:>8}{before}  {}\n", name.escape_debug())
    };
    let heads = ["share", new.unit(), "modelled cycles", "bytes", "before", "bytes before"];
    out += &format!("\n{}", row(heads.map(Into::into), "function"));
    let pairs = pairs(new, old);
    for &[now, before] in pairs.iter().take(FUNCTIONS) {
        let cell = |function: Option<&Function>, figure: fn(&Function) -> u64| {
            function.map_or("-".into(), |it| grouped(figure(it)))
        };
        let share = format!("{:.1}%", 100.0 * now.map_or(0.0, |now| new.share(now.cost)));
        let [count, count_before] = [now, before].map(|function| cell(function, |it| it.cost.count));
        let [bytes, bytes_before] = [now, before].map(|function| cell(function, |it| it.bytes));
        let title = now.or(before).map(Function::title).unwrap_or_default();
        out += &row([share, count, cell(now, |it| it.cost.cycles), bytes, count_before, bytes_before], &title);
        for found in now.into_iter().flat_map(|now| new.hot_loops(now)) {
            let remark = found.remark.as_ref().map(|remark| format!(": {remark}")).unwrap_or_default();
            _ = writeln!(out, "{:8}{}{remark}", "", new.describe(found));
        }
    }
    if pairs.len() > FUNCTIONS {
        _ = writeln!(out, "and {} more; -o FILE.html shows them", pairs.len() - FUNCTIONS);
    }
    let mut lines: Vec<(Cost, String, &Function)> = Vec::new();
    for function in &new.functions {
        lines.extend(function.lines().into_iter().map(|(line, cost)| (cost, new.place(line), function)));
    }
    lines.sort_by_key(|line| Reverse(line.0.count));
    out += if lines.is_empty() { "\nBuild with -g to see source lines.\n" } else { "\n" };
    for (cost, place, function) in lines.into_iter().take(LINES) {
        let share = 100.0 * new.share(cost);
        _ = writeln!(out, "{share:5.1}%{:>15}  {place} in {}", grouped(cost.count), function.title().escape_debug());
    }
    out
}

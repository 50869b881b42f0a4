//! A profile as one page.

use std::fs;

use maud::{Markup, PreEscaped, html as markup};

use super::{Function, Profile, change, grouped, pairs, totals};
use crate::page::page;

/// These keep the page small, whatever the firmware's size.
const MOST_FUNCTIONS: usize = 500;
const MOST_LISTED_BYTES: usize = 3 << 20;
const LONGEST_TEXT: usize = 200;
/// Further than this from a line that has code, source is left out.
const CONTEXT: u32 = 3;
/// The same for instructions, in a function that is too long to show whole.
const LONGEST_LISTING: usize = 1500;

/// The page.
pub fn html(new: &Profile, old: Option<&Profile>) -> String {
    let pairs = pairs(new, old);
    let widest = pairs.first().and_then(|pair| pair.iter().flatten().map(|function| function.cost.count).max());
    let mut room = MOST_LISTED_BYTES;
    let mut row = |&pair: &[Option<&Function>; 2]| {
        let detail = (room > 0).then(|| detail(new, old, pair)).filter(|detail| detail.0.len() <= room);
        room = detail.as_ref().map_or(0, |detail| room - detail.0.len());
        function(new, pair, widest.unwrap_or(1), detail)
    };
    let rows: Vec<Markup> = pairs.iter().take(MOST_FUNCTIONS).map(&mut row).collect();
    let title = old.map_or(new.name.clone(), |old| format!("{} against {}", new.name, old.name));
    page(
        &title,
        markup! {
            div.totals {
                @for (name, now, before) in totals(new, old) {
                    div {
                        @match before {
                            Some(before) => {
                                b class=(if now < before { "gain" } else { "cost" }) {
                                    @if name.starts_with("bytes") { (difference(before, now)) } @else { (change(before, now)) }
                                }
                                (name) br; small { (grouped(before)) " → " (grouped(now)) }
                            }
                            None => { b { (grouped(now)) } (name) }
                        }
                    }
                }
            }
            p.caption { (new.caption()) }
            div.sorts {
                "Sort by "
                button data-key="time" aria-pressed="true" { "time" }
                @if old.is_some() { button data-key="gain" { "gain" } button data-key="growth" { "growth" } }
                button data-key="bytes" { "bytes" }
                button data-key="name" { "name" }
                @if old.is_some() { span.legend { span.key.build0 {} "before " span.key.build1 {} "after" } }
            }
            div #functions { @for row in rows { (row) } }
            @if pairs.len() > MOST_FUNCTIONS {
                p.caption { (pairs.len() - MOST_FUNCTIONS) " colder functions are only in the JSON." }
            }
            script { (PreEscaped(include_str!("sort.js"))) }
        },
    )
}

fn difference(before: u64, now: u64) -> String {
    format!("{}{}", if now < before { '-' } else { '+' }, grouped(now.abs_diff(before)))
}

fn clipped(text: &str) -> String {
    text.char_indices().nth(LONGEST_TEXT).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}

fn function(
    new: &Profile,
    pair @ [now, before]: [Option<&Function>; 2],
    widest: u64,
    detail: Option<Markup>,
) -> Markup {
    let [count, count_before] = pair.map(|function| function.map_or(0, |it| it.cost.count));
    let [bytes, bytes_before] = pair.map(|function| function.map_or(0, |it| it.bytes));
    let width = |count: u64| format!("width:{:.1}%", 100.0 * count as f64 / widest as f64);
    let title = clipped(&now.or(before).map(Function::title).unwrap_or_default());
    markup! {
        details data-time=(count) data-gain=(count_before as i64 - count as i64) data-bytes=(bytes)
            data-growth=(bytes as i64 - bytes_before as i64) data-name=(title) {
            summary {
                code { (title) }
                span.bars { @if before.is_some() { i.build0 style=(width(count_before)) {} } i.build1 style=(width(count)) {} }
                span { (format!("{:.1}%", 100.0 * now.map_or(0.0, |now| new.share(now.cost)))) }
                span { @if count_before > 0 { (change(count_before, count)) } @else { (grouped(count)) } }
                span { @if before.is_some() { (difference(bytes_before, bytes)) } @else { (grouped(bytes)) } " B" }
            }
            (detail.unwrap_or_else(|| markup! { p.caption { "Its code is left out, to keep the page small." } }))
        }
    }
}

fn detail(new: &Profile, old: Option<&Profile>, [now, before]: [Option<&Function>; 2]) -> Markup {
    let builds = [("Before", old.zip(before)), (if old.is_some() { "After" } else { "Assembly" }, Some(new).zip(now))];
    let builds: Vec<_> = builds.into_iter().filter_map(|(heading, build)| Some((heading, build?))).collect();
    let counts = builds.iter().flat_map(|(_, (_, function))| &function.listing).map(|listed| listed.cost.count);
    let hottest = counts.max().unwrap_or(0);
    markup! {
        ul {
            @for found in now.into_iter().flat_map(|now| new.hot_loops(now)) {
                li { (new.describe(found)) @if let Some(remark) = &found.remark { ": " (remark) } }
            }
        }
        @if let Some((_, (profile, function))) = builds.last() { (source(profile, function)) }
        div.pair {
            @for (heading, (profile, function)) in &builds {
                div {
                    h4 {
                        (heading) " "
                        small {
                            (grouped(function.cost.count)) " " (profile.unit()) ", "
                            @if !profile.is_sampled { (grouped(function.cost.cycles)) " modelled cycles, " }
                            (grouped(function.bytes)) " bytes"
                        }
                    }
                    pre { (assembly(function, hottest)) }
                }
            }
        }
    }
}

/// A line, shaded by its count.
fn heated(count: u64, hottest: u64, label: &str, text: &str) -> Markup {
    let heat = (4.0 * (count as f64 / hottest.max(1) as f64).sqrt()).ceil();
    let count = if count == 0 { String::new() } else { grouped(count) };
    markup! { span class={ "h" (heat) } { (format!("{count:>11} {label:>5}  {}\n", clipped(text))) } }
}

fn assembly(function: &Function, hottest: u64) -> Markup {
    let mut counts: Vec<u64> = function.listing.iter().map(|listed| listed.cost.count).collect();
    counts.sort_unstable();
    let least = counts.len().checked_sub(LONGEST_LISTING).map_or(0, |index| counts[index].max(1));
    let runs = function.listing.chunk_by(|a, b| (a.cost.count < least) == (b.cost.count < least));
    let runs = runs.scan(2 * LONGEST_LISTING, |room, run| {
        let shown = if run[0].cost.count < least { 0 } else { run.len().min(*room) };
        *room -= shown;
        Some((run, shown))
    });
    markup! {
        @for (run, shown) in runs {
            @for listed in &run[..shown] { (heated(listed.cost.count, hottest, &format!("+{:x}", listed.offset), &listed.text)) }
            @if shown < run.len() { (heated(0, 0, "", &format!("… {} instructions", run.len() - shown))) }
        }
    }
}

/// The function's lines in the file that holds its first instruction.
fn source(profile: &Profile, function: &Function) -> Markup {
    let Some((file, _)) = function.listing.iter().find_map(|listed| listed.line) else { return markup! {} };
    let (lines, path) = (function.lines(), &profile.files[file]);
    // Debug information may name anything, such as a device that never ends.
    let Some(text) = fs::metadata(path).ok().filter(fs::Metadata::is_file).and_then(|_| fs::read(path).ok()) else {
        return markup! { p.caption { "The source " (path) " cannot be read." } };
    };
    let hottest = lines.values().map(|cost| cost.count).max().unwrap_or(0);
    let is_near =
        |number: u32| lines.range((file, number.saturating_sub(CONTEXT))..=(file, number + CONTEXT)).next().is_some();
    let text = String::from_utf8_lossy(&text);
    markup! {
        h4 { (path) }
        pre {
            @for (number, line) in (1..).zip(text.lines()).filter(|&(number, _)| is_near(number)).take(LONGEST_LISTING) {
                (heated(lines.get(&(file, number)).map_or(0, |cost| cost.count), hottest, &number.to_string(), line))
            }
        }
    }
}

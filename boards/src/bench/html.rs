//! Benchmarks as one page.

use maud::{Markup, html as markup};

use super::{Benchmark, Rewrite, listing::mark_loops};
use crate::page::page;

/// The page.
pub fn html(benchmarks: &[Benchmark]) -> String {
    let body = markup! {
        @for benchmark in benchmarks {
            section {
                h2 { code { (benchmark.call) } }
                p.caption { (benchmark.caption()) ". Less is better." }
                div.pair { (chart(benchmark)) (figures(benchmark)) }
                @for function in &benchmark.rewrites { (rewrite(function)) }
            }
        }
    };
    page("Lathe benchmark", body)
}

/// A group of bars for each size, each as high as its share of the first build's count.
fn chart(benchmark: &Benchmark) -> Markup {
    const LEFT: f64 = 44.0;
    const WIDTH: f64 = 470.0;
    const BASE: f64 = 210.0;
    const HEIGHT: f64 = 196.0;
    let rows = benchmark.sizes.len();
    let shares = benchmark.builds.iter().flat_map(|build| (0..rows).map(|row| benchmark.share(build, row)));
    let step = shares.fold(1.0, f64::max).ceil() / 4.0;
    let y = |share: f64| BASE - HEIGHT * share / (4.0 * step);
    let group = WIDTH / rows as f64;
    let bar = group * 0.8 / benchmark.builds.len() as f64;
    markup! {
        svg viewBox="0 0 520 252" role="img" aria-label={ "Cost relative to " (benchmark.builds[0].name) } {
            @for share in (0..=4).map(|line| f64::from(line) * step) {
                line x1=(LEFT) x2=(LEFT + WIDTH) y1=(y(share)) y2=(y(share)) {}
                text x=(LEFT - 6.0) y=(y(share) + 4.0) text-anchor="end" { (share * 100.0) "%" }
            }
            @for row in 0..rows {
                @let left = LEFT + group * row as f64;
                @for (index, build) in benchmark.builds.iter().enumerate() {
                    @let (x, top) = (left + group * 0.1 + bar * index as f64, y(benchmark.share(build, row)));
                    rect class={ "build" (index) } x=(x) y=(top) width=(bar * 0.92) height=(BASE - top) {
                        title { (build.name) ", " (benchmark.size_label(row)) ": " (build.counts[row]) }
                    }
                }
                @if row % rows.div_ceil(8) == 0 {
                    @for (line, size) in benchmark.size_label(row).split(' ').enumerate() {
                        text x=(left + group / 2.0) y=(BASE + 16.0 + 14.0 * line as f64) text-anchor="middle" { (size) }
                    }
                }
            }
        }
    }
}

fn figures(benchmark: &Benchmark) -> Markup {
    markup! {
        table {
            tr {
                th { "Size" }
                @for (index, build) in benchmark.builds.iter().enumerate() {
                    th { span class={ "key build" (index) } {} (build.name) }
                }
            }
            @for row in 0..benchmark.sizes.len() {
                tr {
                    th { (benchmark.size_label(row)) }
                    @for (index, build) in benchmark.builds.iter().enumerate() {
                        td {
                            (build.counts[row])
                            @if index > 0 { " " small { (format!("{:.2}×", benchmark.share(build, row))) } }
                        }
                    }
                }
            }
            tr { th { "Bytes" } @for build in &benchmark.builds { td { (build.bytes) } } }
        }
    }
}

fn rewrite(rewrite: &Rewrite) -> Markup {
    markup! {
        h3 { code { (rewrite.function) } }
        ul { @for remark in &rewrite.remarks { li { (remark) } } }
        div.pair {
            @for (heading, text) in [("Before", &rewrite.before), ("After", &rewrite.after)] {
                div {
                    h4 { (heading) }
                    pre {
                        @for (line, is_in_loop) in mark_loops(text) {
                            @if is_in_loop { mark { (line) "\n" } } @else { (line) "\n" }
                        }
                    }
                }
            }
        }
    }
}

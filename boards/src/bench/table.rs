//! Benchmarks as text.

use super::Benchmark;

/// A table for each benchmark, with each count's ratio to that of the first build.
pub fn table(benchmarks: &[Benchmark]) -> String {
    benchmarks.iter().map(one_table).collect::<Vec<_>>().join("\n")
}

fn one_table(benchmark: &Benchmark) -> String {
    let labels = (0..benchmark.sizes.len()).map(|row| benchmark.size_label(row));
    let mut columns: Vec<Vec<String>> =
        vec![[String::new()].into_iter().chain(labels).chain(["bytes".into()]).collect()];
    for (index, build) in benchmark.builds.iter().enumerate() {
        let cell = |(row, count): (usize, &u64)| match index {
            0 => count.to_string(),
            _ => format!("{count} ({:.2})", benchmark.share(build, row)),
        };
        let counts = build.counts.iter().enumerate().map(cell);
        columns.push([build.name.clone()].into_iter().chain(counts).chain([build.bytes.to_string()]).collect());
    }
    let mut text = format!("{}\n{}\n", benchmark.call, benchmark.caption());
    let widths: Vec<_> = columns.iter().map(|column| column.iter().map(String::len).max().unwrap_or(0)).collect();
    for row in 0..columns[0].len() {
        text.extend(columns.iter().zip(&widths).map(|(column, width)| format!("  {:>width$}", column[row])));
        text.push('\n');
    }
    text.extend(benchmark.rewrites.iter().flat_map(|rewrite| &rewrite.remarks).map(|remark| format!("{remark}\n")));
    text
}

//! Loops in WGSL that are written out before it is compiled.

/// Writes each line of code that has `marker` in it `count` times, with the marker as 0, 1 and so on.
/// `$next` is one more than that, `$count` is the count, and `$last` is one less than the count.
pub(crate) fn unrolled(source: &str, marker: &str, count: usize) -> String {
    let mut text = String::new();
    for line in source.lines() {
        if line.starts_with("//") {
            text += &format!("{line}\n");
            continue;
        }
        let line = line.replace("$count", &count.to_string()).replace("$last", &count.saturating_sub(1).to_string());
        for number in 0..if line.contains(marker) { count } else { 1 } {
            text += &line.replace(marker, &number.to_string()).replace("$next", &(number + 1).to_string());
            text.push('\n');
        }
    }
    text
}

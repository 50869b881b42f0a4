//! Searching text for a word.

/// Where a word that cannot overlap itself starts. In firmware the library's search would cost kilobytes.
pub fn occurrences<'a>(text: &'a [u8], word: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
    #[cfg(target_os = "none")]
    return (0..text.len()).filter(|&at| text[at..].starts_with(word));
    #[cfg(not(target_os = "none"))]
    memchr::memmem::find_iter(text, word)
}

//! The order in which GNU ld goes through a table of names. Common symbols and secure gateways lie in it, so their
//! addresses depend on it.

use crate::list;

const FIRST_SIZE: u64 = 4051;

/// Sorts `items`, which are in the order of their entry into a table that holds `count` names in all.
pub fn sort<'n, T: Copy>(items: &mut [T], count: usize, name: impl Fn(&T) -> &'n [u8]) {
    let (mut size, mut is_newest_first) = (FIRST_SIZE, true);
    while count as u64 > size * 3 / 4 {
        let is_prime = |number: &u64| (2..=number.isqrt()).all(|divisor| !number.is_multiple_of(divisor));
        let limit = (size * 2).next_power_of_two() / if size == FIRST_SIZE { 2 } else { 1 };
        size = (size..limit).rev().find(is_prime).unwrap_or(limit);
        is_newest_first = !is_newest_first;
    }
    if is_newest_first {
        items.reverse();
    }
    list::sort_by_key(items, |item| hash(name(item)) % size);
}

fn hash(name: &[u8]) -> u64 {
    let words = name.iter().map(|&byte| u32::from(byte)).chain([name.len() as u32]);
    words.fold(0, |hash: u64, word| {
        let sum = hash.wrapping_add(word.wrapping_add(word << 17).into());
        sum ^ sum >> 2
    })
}

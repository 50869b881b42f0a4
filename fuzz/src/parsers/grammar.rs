//! Random sentences of the grammars in `grammars/`.
//!
//! `name: a | b` adds choices to a rule, and `name = a b` adds each word as a choice. In a choice, `<name>` stands for
//! a rule, `<name*>` for several, and `<n>` for a line end. A rule's first choice must not lead back to it.
//! The rules after `[target target]` are for those targets alone.

use std::collections::BTreeMap;

use lathe_driver::Target;

use crate::dice::Dice;

/// Below this, rules take their first choice.
const DEEPEST: u32 = 12;

pub struct Grammar(BTreeMap<&'static str, Vec<&'static str>>);

impl Grammar {
    pub fn new(text: &'static str, target: Target) -> Self {
        let (mut rules, mut applies) = (BTreeMap::from([("n", vec!["\n"])]), true);
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            let Some((head, rest)) = line.split_once(' ').filter(|_| !line.starts_with('[')) else {
                applies = if line.is_empty() { applies } else { line.contains(target.name()) };
                continue;
            };
            let (name, choices): (_, Vec<_>) = match head.strip_suffix(':') {
                Some(name) => (name, rest.split('|').map(str::trim).collect()),
                None => (head, rest.split(' ').skip(1).collect()),
            };
            if applies {
                rules.entry(name).or_default().extend(choices);
            }
        }
        Self(rules)
    }

    pub fn sentence(&self, rule: &str, dice: &Dice) -> Vec<u8> {
        let mut text = String::new();
        self.expand(dice.pick(&self.0[rule]), 0, dice, &mut text);
        text.into()
    }

    /// A sentence of any rule.
    pub fn phrase(&self, dice: &Dice) -> Vec<u8> {
        self.sentence(dice.pick(&self.0.keys().copied().collect::<Vec<_>>()), dice)
    }

    fn expand(&self, mut choice: &str, depth: u32, dice: &Dice, text: &mut String) {
        while let Some((before, rest)) = choice.split_once('<') {
            *text += before;
            let (name, after) = rest.split_once('>').unwrap_or_default();
            let Some(choices) = self.0.get(name.trim_end_matches('*')) else {
                text.push('<');
                choice = rest;
                continue;
            };
            let count = if name.ends_with('*') { dice.roll(0..=(12 / (depth + 1)).into()) } else { 1 };
            for _ in 0..count {
                self.expand(if depth < DEEPEST { dice.pick(choices) } else { choices[0] }, depth + 1, dice, text);
            }
            choice = after;
        }
        *text += choice;
    }
}

//! Which items may use which, judged by names alone.
//!
//! Two items of one name are not told apart, so the answers err on the side of too many.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};

use super::outline::{self, Item, Kind};
use crate::mutant::Source;

/// Words that show that a test may start one of the project's programs.
const STARTS_A_PROGRAM: [&str; 2] = ["Command", "cargo_bin"];

#[derive(Default)]
pub struct Graph {
    items: Vec<Item>,
    files: HashMap<Utf8PathBuf, Range<usize>>,
    types: HashSet<String>,
    /// For each word, the items that it may call up.
    called_by: HashMap<String, Vec<usize>>,
    /// For each word, the items that have it.
    users: HashMap<String, Vec<usize>>,
}

/// A set of a graph's items.
pub struct Reached<'a>(&'a Graph, Vec<bool>);

impl Graph {
    pub fn new<'a>(sources: impl IntoIterator<Item = &'a Arc<Source>>) -> Graph {
        let mut graph = Graph::default();
        for source in sources {
            let first = graph.items.len();
            graph.items.extend(outline::items(&source.text).into_iter().flatten());
            graph.files.insert(source.path.clone(), first..graph.items.len());
        }
        let types = graph.items.iter().filter(|item| item.kind == Kind::Type);
        graph.types = types.map(|item| item.name.clone()).collect();
        for (index, item) in graph.items.iter().enumerate() {
            for word in graph.keys(item) {
                graph.called_by.entry(word.to_owned()).or_default().push(index);
            }
            for word in &item.mentions {
                graph.users.entry(word.clone()).or_default().push(index);
            }
        }
        graph
    }

    /// The words of which one must be used for the item to be.
    fn keys<'a>(&self, item: &'a Item) -> Vec<&'a str> {
        let mut keys = vec![item.name.as_str()];
        match (item.kind, &item.owner) {
            (Kind::Test | Kind::Module, _) => keys.clear(),
            (Kind::Opaque, _) => keys.extend(item.mentions.iter().map(String::as_str)),
            (_, Some(owner)) if self.types.contains(&owner.type_name) => {
                keys.push(&owner.type_name)
            }
            (_, Some(owner)) => keys.extend(owner.trait_words.iter().flatten().map(String::as_str)),
            _ if item.name == "main" => keys.extend(STARTS_A_PROGRAM),
            _ => {}
        }
        keys
    }

    /// A method of one of our types needs the type. A trait's needs no more: `+`, `{}` and a drop
    /// call it without its name.
    fn is_called(&self, item: &Item, words: &HashSet<&str>) -> bool {
        let owner = item.owner.as_ref().filter(|owner| self.types.contains(&owner.type_name));
        owner.is_none_or(|owner| {
            words.contains(&*owner.type_name)
                && (owner.trait_words.is_some()
                    || item.name == owner.type_name
                    || words.contains(&*item.name))
        })
    }

    /// Everything that code with these words may run.
    fn forward<'a>(&'a self, words: impl IntoIterator<Item = &'a String>) -> Reached<'a> {
        let mut is_reached = vec![false; self.items.len()];
        let (mut known, mut queue) = (HashSet::new(), Vec::from_iter(words));
        while let Some(word) = queue.pop() {
            if !known.insert(word.as_str()) {
                continue;
            }
            for &index in self.called_by.get(word).into_iter().flatten() {
                if !is_reached[index] && self.is_called(&self.items[index], &known) {
                    is_reached[index] = true;
                    queue.extend(&self.items[index].mentions);
                }
            }
        }
        Reached(self, is_reached)
    }

    /// What was run through these names, if any is a function's or a macro's.
    pub fn behind<'a>(
        &'a self,
        names: impl IntoIterator<Item = &'a String>,
    ) -> Option<Reached<'a>> {
        let named = names.into_iter().flat_map(|name| {
            let items = self.called_by.get(name).into_iter().flatten().map(|&it| &self.items[it]);
            items.filter(move |item| item.name == *name && item.kind != Kind::Import)
        });
        let words = Vec::from_iter(named.flat_map(|item| item.mentions.iter().chain([&item.name])));
        (!words.is_empty()).then(|| self.forward(words))
    }

    /// Everything that may be run by a test that uses one of these items, or is one.
    pub fn around<'a>(&'a self, changed: impl IntoIterator<Item = &'a Item>) -> Reached<'a> {
        let (mut queue, mut words) = (Vec::from_iter(changed), Vec::new());
        let mut seen = HashSet::new();
        while let Some(item) = queue.pop() {
            words.extend(&item.mentions);
            let mut keys = self.keys(item);
            if item.owner.as_ref().is_some_and(|it| it.trait_words.is_none()) {
                keys.truncate(1);
            }
            for key in keys.into_iter().filter(|key| seen.insert(*key)) {
                queue.extend(self.users.get(key).into_iter().flatten().map(|&it| &self.items[it]));
            }
        }
        self.forward(words)
    }
}

impl Reached<'_> {
    /// Whether the code there may be among the items. Code in no item may be.
    pub fn may_hold(&self, file: &Utf8Path, range: &Range<usize>) -> bool {
        let Reached(graph, is_reached) = self;
        let items = graph.files.get(file).cloned().unwrap_or_default();
        let mut holders = items.filter(|&it| overlap(&graph.items[it].range, range)).peekable();
        holders.peek().is_none() || holders.any(|index| is_reached[index])
    }
}

pub fn overlap(item: &Range<usize>, edit: &Range<usize>) -> bool {
    item.start <= edit.end && edit.start < item.end
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: &str = "
        struct Ball; struct Bat; const LEVEL: u8 = 1;
        impl Ball { fn step(&self) { bounce() } fn rest(&self) {} }
        impl Bat { fn step(&self) { swing() } }
        impl std::ops::Neg for Ball { fn neg(self) { flip() } }
        fn bounce() {} fn swing() {} fn flip() {} fn score() {} fn lonely() {}
        use self::score as points;
        fn helper() -> u8 { LEVEL }
        #[test] fn ball() { Ball.step() }
        #[test] fn scores() { helper(); points() }";

    fn around(name: &str) -> Vec<String> {
        let graph = Graph::new([&Source::new("a.rs".into(), CODE)]);
        functions(graph.around(graph.items.iter().filter(|item| item.name == name)))
    }

    fn functions(reached: Reached<'_>) -> Vec<String> {
        let functions = reached.0.items.iter().filter(|item| item.kind == Kind::Function);
        functions.filter(|it| reached.may_hold("a.rs".into(), &it.range)).map(Item::title).collect()
    }

    #[test]
    fn a_test_reaches_what_it_names_and_the_traits_of_its_types() {
        assert_eq!(around("ball"), ["Ball::step", "Ball::neg", "bounce", "flip"]);
    }

    #[test]
    fn a_constant_reaches_all_that_its_tests_do() {
        assert_eq!(around("LEVEL"), ["score", "helper"]);
    }

    /// The functions that may be run through this name.
    fn behind(code: &str, name: &str) -> Option<Vec<String>> {
        let (graph, name) = (Graph::new([&Source::new("a.rs".into(), code)]), name.to_owned());
        graph.behind([&name]).map(functions)
    }

    #[test]
    fn programs_foreign_impls_and_what_macros_make_are_reached_without_their_names() {
        let code = "fn main() { start() } fn start() {} fn runs() { Command::new() }
            impl Score for u8 { fn bonus() {} } fn scores<S: Score>() {}
            rule! { Wind => blow } fn blow() {} fn sails() { Wind }
            use other::imported; #[test] fn lonely() { blow() }";
        assert_eq!(behind(code, "runs").unwrap(), ["main", "start", "runs"]);
        assert_eq!(behind(code, "scores").unwrap(), ["u8::bonus", "scores"]);
        assert_eq!(behind(code, "sails").unwrap(), ["blow", "sails"]);
        for no_function in ["imported", "lonely", "Command"] {
            assert_eq!(behind(code, no_function), None);
        }
    }
}

//! Whether proptest needs a seed from us, so that chance decides no verdict.

use std::collections::BTreeSet;

use cargo_metadata::{Dependency, DependencyKind};
use proc_macro2::{TokenStream, TokenTree};

use crate::build::scratch::Scratch;
use crate::project::Project;
use crate::project::cargo_config::Config;

const VARIABLE: &str = "PROPTEST_RNG_SEED";
/// Code needs both to set a seed. A game may well use the first for a seed of its own.
const NAMES: [&str; 2] = ["rng_seed", "RngSeed"];
const SEED: &str = "0";

/// Where the user has a seed. Under `proptest!` our variable would override one that is set in code.
pub struct Seeds {
    is_in_environment: bool,
    /// The packages whose code sets one.
    packages: BTreeSet<String>,
}

impl Seeds {
    pub fn find(project: &Project, scratch: &Scratch, config: &Config) -> Seeds {
        let is_configured =
            config.merged.table.get("env").is_some_and(|it| it.get(VARIABLE).is_some());
        let sources = scratch.sources(project);
        let seeding = sources.iter().filter(|source| {
            let text = &source.text;
            source.path.extension() == Some("rs")
                && NAMES.iter().all(|name| text.contains(name))
                && text.parse().map_or(true, |tokens: TokenStream| {
                    NAMES.iter().all(|name| has_name(tokens.clone(), name))
                })
        });
        let packages = seeding.filter_map(|source| project.package_of(&source.path));
        Seeds {
            is_in_environment: is_configured || std::env::var_os(VARIABLE).is_some(),
            packages: packages.map(|package| package.name.to_string()).collect(),
        }
    }

    /// The variable to set for the tests of these packages.
    pub fn variable(&self, project: &Project, tested: &[String]) -> Option<(&str, &str)> {
        let mut built = BTreeSet::new();
        let mut queue = Vec::from_iter(tested.iter().map(|name| (name.as_str(), true)));
        // A seed may come from a crate of helpers, but not from the tests of a dependency.
        while let Some((name, is_tested)) = queue.pop() {
            let Some(member) = project.member(name) else { continue };
            let is_dev = |it: &&Dependency| it.kind == DependencyKind::Development;
            let used =
                Vec::from_iter(member.dependencies.iter().filter(|it| is_tested || !is_dev(it)));
            let has_proptest = is_tested || used.iter().any(|it| it.name == "proptest");
            if has_proptest && self.packages.contains(name) {
                return None;
            }
            let unseen = used.into_iter().filter(|it| built.insert(&it.name));
            queue.extend(unseen.map(|it| (it.name.as_str(), false)));
        }
        (!self.is_in_environment).then_some((VARIABLE, SEED))
    }
}

/// Comments and strings do not count.
fn has_name(tokens: TokenStream, name: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == name,
        TokenTree::Group(group) => has_name(group.stream(), name),
        _ => false,
    })
}

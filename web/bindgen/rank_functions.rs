//! Finds an order of a module's functions in which similar ones fall within gzip's window, and
//! names each by its rank in it. wasm-opt can then sort them by name.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use anyhow::{Result, bail};
use wasm_encoder::{NameMap, NameSection, Section};
use wasmparser::{Parser, Payload, TypeRef};

/// The bytes of earlier functions that count as within reach. gzip reaches back 32,768, from
/// wherever it is in the next function.
const WINDOW: usize = 31_000;
/// An n-gram that more functions have than this says little about any of them.
const MAX_HOLDERS: usize = 250;
/// Added to the n-grams of each function, so that tiny ones do not come first and fill the window.
const PADDING: usize = 250;

type Ngram = [u8; 8];

/// The next function is always the one with the largest share of its n-grams in the window.
fn order(bodies: &[&[u8]]) -> Vec<usize> {
    let ngrams: Vec<HashSet<Ngram>> =
        bodies.iter().map(|body| body.array_windows().copied().collect()).collect();
    let mut holders = HashMap::<_, Vec<_>>::new();
    for (function, ngrams) in ngrams.iter().enumerate() {
        ngrams.iter().for_each(|&ngram| holders.entry(ngram).or_default().push(function));
    }
    holders.retain(|_, holders| (2..MAX_HOLDERS).contains(&holders.len()));
    let telling =
        |function: usize| ngrams[function].iter().filter_map(|ngram| holders.get_key_value(ngram));
    let mut by_body: Vec<_> = (0..bodies.len()).collect();
    by_body.sort_by_key(|&function| bodies[function]);
    let mut by_body = by_body.into_iter();

    let (mut order, mut is_placed) = (Vec::new(), vec![false; bodies.len()]);
    let (mut window, mut window_bytes) = (VecDeque::new(), 0);
    // How many functions in the window have each n-gram, and how many of those each other one has.
    let (mut in_window, mut matches) = (HashMap::<_, u32>::new(), BTreeMap::<usize, usize>::new());
    loop {
        let share = |&(&function, &count): &(&usize, &usize)| {
            (count << 16) / (ngrams[function].len() + PADDING)
        };
        let best = matches.iter().max_by_key(share).map(|(&function, _)| function);
        let Some(next) = best.or_else(|| by_body.find(|&function| !is_placed[function])) else {
            return order;
        };
        order.push(next);
        is_placed[next] = true;
        matches.remove(&next);
        window.push_back(next);
        window_bytes += bodies[next].len();
        for (ngram, holders) in telling(next) {
            let count = in_window.entry(ngram).or_default();
            *count += 1;
            for &holder in holders.iter().filter(|&&holder| *count == 1 && !is_placed[holder]) {
                *matches.entry(holder).or_default() += 1;
            }
        }
        while let Some(oldest) = window.pop_front_if(|old| window_bytes > WINDOW && *old != next) {
            window_bytes -= bodies[oldest].len();
            for (ngram, holders) in telling(oldest) {
                let count = in_window.entry(ngram).or_default();
                *count -= 1;
                for &holder in holders.iter().filter(|_| *count == 0) {
                    matches.entry(holder).and_modify(|matches| *matches -= 1);
                }
            }
        }
        matches.retain(|_, matches| *matches > 0);
    }
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [path] = &arguments[..] else { bail!("usage: rank_functions MODULE") };
    let mut module = std::fs::read(path)?;
    let (mut imported, mut bodies) = (0, Vec::new());
    for payload in Parser::new(0).parse_all(&module) {
        match payload? {
            Payload::ImportSection(section) => {
                for import in section.into_imports() {
                    imported += usize::from(matches!(import?.ty, TypeRef::Func(_)));
                }
            }
            Payload::CodeSectionEntry(body) => bodies.push(body.as_bytes()),
            _ => {}
        }
    }
    let ranks: BTreeMap<_, _> = order(&bodies).into_iter().zip(0..).collect();
    let (mut names, mut section) = (NameMap::new(), NameSection::new());
    for (function, rank) in ranks {
        names.append((imported + function) as u32, &format!("f{rank:07}"));
    }
    section.functions(&names);
    section.append_to(&mut module);
    Ok(std::fs::write(path, module)?)
}

//! Merges the submissions of a round, so that members that ask for the same work share its dispatches.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::ALIGNMENT;
use super::member::{Dispatch, Operation, Reads, Source, Target};
use super::pool::Pool;

/// The most words that one workgroup copies.
const STRETCH: usize = 1 << 14;

pub struct Submission<'a> {
    member: usize,
    /// The digest of the member's maps.
    maps: u64,
    operations: &'a [Operation],
    /// How many times it runs its dispatches.
    repeats: u32,
}

/// One operation of several members.
pub enum Merged<'a> {
    /// With the index of its list of members, and their number.
    Dispatch { dispatch: Dispatch, list: usize, members: usize },
    /// Between pools, or else the round's own buffers. `stretches` are words of `outgoing`.
    Copy { pools: [Option<&'a Arc<Pool>>; 2], stretches: Range<usize> },
}

/// What a round is to do.
pub struct Plan<'a> {
    pub steps: Vec<Merged<'a>>,
    /// All that take part.
    pub members: Vec<usize>,
    pub lists: Vec<u32>,
    /// Its first word is the zero that clears.
    pub outgoing: Vec<u32>,
    pub reads: Arc<Reads>,
    pub words_read: usize,
}

fn pools((source, target): &(Source, Target)) -> [Option<&Arc<Pool>>; 2] {
    [
        if let Source::Device(span) = source { Some(&span.pool) } else { None },
        if let Target::Device(span) = target { Some(&span.pool) } else { None },
    ]
}

fn are_alike(ours: &[Operation], theirs: &[Operation]) -> bool {
    let addresses = |copy| pools(copy).map(|pool| pool.map(Arc::as_ptr));
    ours.len() == theirs.len()
        && ours.iter().zip(theirs).all(|pair| match pair {
            (Operation::Dispatch(ours), Operation::Dispatch(theirs)) => ours == theirs,
            (Operation::Repeat(_), Operation::Repeat(_)) => true,
            (Operation::Copy(ours), Operation::Copy(theirs)) => {
                addresses(ours) == addresses(theirs)
            }
            _ => false,
        })
}

impl<'a> Submission<'a> {
    pub fn new(member: usize, maps: u64, operations: &'a [Operation]) -> Self {
        let times = |step: &_| if let Operation::Repeat(times) = *step { times } else { 1 };
        Self { member, maps, operations, repeats: operations.iter().map(times).max().unwrap_or(1) }
    }
}

/// Pads words to where a binding may start, and gives their number.
fn align(words: &mut Vec<u32>) -> usize {
    words.resize(words.len().next_multiple_of(ALIGNMENT), 0);
    words.len()
}

impl<'a> Plan<'a> {
    pub fn new(submissions: impl Iterator<Item = Submission<'a>>) -> Self {
        let (steps, members, lists, reads) = Default::default();
        let mut plan = Self { steps, members, lists, outgoing: vec![0], reads, words_read: 0 };
        let mut classes: Vec<Vec<Submission<'a>>> = Vec::new();
        for new in submissions {
            plan.members.push(new.member);
            match classes.iter_mut().find(|class| are_alike(class[0].operations, new.operations)) {
                Some(class) => class.push(new),
                None => classes.push(vec![new]),
            }
        }
        for mut class in classes {
            // So that those with ticks left are always at the start of the list.
            class.sort_by_key(|submission| Reverse(submission.repeats));
            let (list, mut by_maps) = (align(&mut plan.lists), HashMap::new());
            plan.lists.extend(class.iter().map(|&Submission { member, maps, .. }| {
                (*by_maps.entry(maps).or_insert(member) << 16 | member) as u32
            }));
            let (operations, members) = (class[0].operations, class.len());
            for (nth, operation) in operations.iter().enumerate() {
                match *operation {
                    Operation::Dispatch(dispatch) => {
                        plan.steps.push(Merged::Dispatch { dispatch, list, members });
                    }
                    Operation::Repeat(times) => {
                        let again = |slot| {
                            let members = class.partition_point(|member| member.repeats > slot);
                            operations[..nth].iter().filter_map(move |earlier| {
                                let Operation::Dispatch(dispatch) = *earlier else { return None };
                                Some(Merged::Dispatch {
                                    dispatch: Dispatch { slot, ..dispatch },
                                    list,
                                    members,
                                })
                            })
                        };
                        plan.steps.extend((1..times).flat_map(again));
                    }
                    Operation::Copy(ref first) => {
                        let stretches =
                            plan.add_copies(class.iter().map(|own| &own.operations[nth]));
                        plan.steps.push(Merged::Copy { pools: pools(first), stretches });
                    }
                }
            }
        }
        plan
    }

    fn add_copies(&mut self, operations: impl Iterator<Item = &'a Operation>) -> Range<usize> {
        let mut stretches = Vec::new();
        for operation in operations {
            let Operation::Copy(copy) = operation else { continue };
            let (from, length, step) = match &copy.0 {
                Source::Device(span) => (span.words.start, span.words.len(), 1),
                Source::Zeros(length) => (0, *length, 0),
                Source::Host(words) => {
                    self.outgoing.extend(words);
                    (self.outgoing.len() - words.len(), words.len(), 1)
                }
            };
            let to = match &copy.1 {
                Target::Device(span) => span.words.start,
                Target::Host(place) => {
                    let words = self.words_read..self.words_read + length;
                    self.words_read = words.end;
                    place.get_or_init(|| (self.reads.clone(), words)).1.start
                }
            };
            for done in (0..length).step_by(STRETCH) {
                let stretch = [from + done * step, to + done, STRETCH.min(length - done), step];
                stretches.extend(stretch.map(|word| word as u32));
            }
        }
        let start = align(&mut self.outgoing);
        self.outgoing.extend(stretches);
        start..self.outgoing.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(kernels: &[u32], times: u32) -> Vec<Operation> {
        let dispatch = |&kernel| Operation::Dispatch(Dispatch { kernel, slot: 0, groups: [1, 1] });
        kernels.iter().map(dispatch).chain([Operation::Repeat(times)]).collect()
    }

    #[test]
    fn members_with_fewer_ticks_share_the_first_dispatches_and_drop_out_of_the_rest() {
        let asked = [ticks(&[7, 8], 1), ticks(&[7, 8], 3), ticks(&[9], 1), ticks(&[7, 8], 2)];
        let plan = Plan::new((0..).zip(&asked).map(|(nth, own)| Submission::new(nth, 0, own)));
        let dispatches = plan.steps.iter().map(|step| match *step {
            Merged::Dispatch { dispatch, list, members } => {
                let members = plan.lists[list..][..members].iter().map(|entry| entry & 0xffff);
                (dispatch.kernel, dispatch.slot, members.collect::<Vec<_>>())
            }
            Merged::Copy { .. } => panic!("nothing was to be copied"),
        });
        let expected = [
            (7, 0, vec![1, 3, 0]),
            (8, 0, vec![1, 3, 0]),
            (7, 1, vec![1, 3]),
            (8, 1, vec![1, 3]),
            (7, 2, vec![1]),
            (8, 2, vec![1]),
            (9, 0, vec![2]),
        ];
        assert_eq!(dispatches.collect::<Vec<_>>(), expected);
    }
}

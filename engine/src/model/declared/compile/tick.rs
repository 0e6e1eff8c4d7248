//! The steps of a tick.
//!
//! Each rule sees what the rules before it did, everywhere. Rules share a kernel until one looks at
//! something in its neighbours that an earlier rule of that kernel changes.

use gigaplate_language::ir::Op;

use super::rules::CLAIMS;
use super::state::State;
use super::{Compiler, Context};
use crate::common::error::{Error, Result};
use crate::model::declared::Conditions;
use crate::model::declared::code::Code;
use crate::model::declared::declarations::Declarations;
use crate::model::declared::kernel::{Kernel, Place, Step};
use crate::model::rules::Pass;

/// The most operations that one tick, or one command, may take at a position. It keeps a dispatch
/// far from any driver's time limit.
pub const MAX_OPERATIONS: usize = 10_000;
/// A kernel takes no further rule once it has been given this many operations, since a long one
/// compiles slowly and runs out of registers.
const FULL_KERNEL: usize = 2_000;

pub(super) fn check_length(operations: usize, code: Option<&Code>) -> Result<()> {
    if operations <= MAX_OPERATIONS {
        return Ok(());
    }
    let cause =
        format!("with this the model takes over {MAX_OPERATIONS} operations at each position");
    Err(code.map_or_else(|| Error::input(&cause), |code| code.error(&cause)))
}

impl Kernel {
    pub(super) fn operations(&self) -> usize {
        self.program.ops.iter().filter(|op| !matches!(op, Op::Constant(_))).count()
    }
}

struct TickBuilder<'a> {
    compiler: Compiler<'a>,
    /// The pass that the open kernel counts toward.
    pass: Pass,
    steps: Vec<Step>,
    operations: usize,
    founding_chance: f64,
    /// Whether a finished kernel marks founders, and leaves them to be listed.
    has_marked_founders: bool,
    /// The code that an error about length points to.
    latest: Option<&'a Code>,
}

impl<'a> TickBuilder<'a> {
    fn new_compiler(&self, context: Context) -> Compiler<'a> {
        Compiler::new(self.compiler.declarations, self.compiler.conditions, context)
    }

    fn finish(&mut self, compiler: Compiler<'_>) -> Result<Option<Kernel>> {
        self.founding_chance += compiler.state.founding_chance;
        self.has_marked_founders |=
            compiler.state.founding_chance > 0.0 && compiler.state.founder.is_none();
        let kernel = compiler.finish();
        self.operations += kernel.as_ref().map_or(0, Kernel::operations);
        check_length(self.operations, self.latest).map(|()| kernel)
    }

    /// Ends the open kernel, and opens one that counts toward `next`.
    fn end_kernel(&mut self, next: Pass) -> Result<()> {
        let fresh = self.new_compiler(Context::Position);
        let done = std::mem::replace(&mut self.compiler, fresh);
        let (kernel, pass) = (self.finish(done)?, std::mem::replace(&mut self.pass, next));
        self.steps.extend(kernel.map(|kernel| Step::Everywhere(pass, kernel)));
        Ok(())
    }

    fn add(
        &mut self,
        code: Option<&'a Code>,
        rule: impl Fn(&mut Compiler<'a>) -> Result<()>,
    ) -> Result<()> {
        if self.compiler.b().size() > FULL_KERNEL {
            self.end_kernel(self.pass)?;
        }
        self.compiler.state.settle();
        let before = self.compiler.state.clone();
        rule(&mut self.compiler)?;
        if self.compiler.state.read_too_early {
            self.compiler.state = before;
            self.end_kernel(self.pass)?;
            rule(&mut self.compiler)?;
        }
        self.latest = code.or(self.latest);
        Ok(())
    }

    fn add_contacts(&mut self) -> Result<()> {
        let contacts = &self.compiler.declarations.contacts;
        self.add(contacts.last().map(|contact| &contact.rule.statements), Compiler::write_intents)?;
        self.end_kernel(Pass::Resolve)?;
        self.compiler.resolve_intents();
        self.end_kernel(Pass::Speciate)?;
        let mut kernels = Vec::new();
        for (nth, contact) in contacts.iter().enumerate() {
            let mut compiler = self.new_compiler(Context::Pair);
            compiler.contact(nth, contact)?;
            // A founder that stays here needs no pass over the world to find it.
            let State { founding_chance, marks_partner, .. } = compiler.state;
            if founding_chance > 0.0 && !marks_partner && !compiler.has_moved {
                compiler.list_founder();
            }
            self.latest = Some(&contact.rule.statements);
            // It always counts its firings, so there is a kernel.
            kernels.extend(self.finish(compiler)?);
        }
        self.steps.push(Step::Contacts { claims: CLAIMS, kernels });
        Ok(())
    }
}

/// The steps, and the model's chance of founding a species.
pub fn steps(declarations: &Declarations, conditions: &Conditions) -> Result<(Vec<Step>, f64)> {
    let compiler = Compiler::new(declarations, conditions, Context::Position);
    let mut tick = TickBuilder {
        compiler,
        pass: Pass::Intent,
        steps: Vec::new(),
        operations: 0,
        founding_chance: 0.0,
        has_marked_founders: false,
        latest: None,
    };
    if !declarations.is_blank {
        tick.add(declarations.adjustments.last().map(|(_, code)| code), Compiler::adjust)?;
        tick.end_kernel(Pass::Apply)?;
        tick.steps.extend(Pass::TICK.map(Step::Standard));
        tick.add(declarations.birth.as_ref(), Compiler::standard_births)?;
    }
    for field in &declarations.fields {
        tick.add(field.supply.as_ref(), |compiler| compiler.update_field(field))?;
    }
    for (nth, rule) in declarations.reactions.iter().enumerate() {
        tick.add(Some(&rule.statements), |compiler| compiler.reaction(nth, rule))?;
    }
    if !declarations.contacts.is_empty() {
        tick.add_contacts()?;
    }
    let founding_chance = (tick.founding_chance + tick.compiler.state.founding_chance).min(1.0);
    if tick.has_marked_founders || tick.compiler.state.founding_chance > 0.0 {
        tick.compiler.list_founder();
    }
    tick.end_kernel(Pass::Speciate)?;
    tick.steps.extend((founding_chance > 0.0).then_some(Step::FoundSpecies));
    Ok((tick.steps, founding_chance))
}

/// Finds the mistakes in code that no rule uses.
pub fn check_unused(declarations: &Declarations, conditions: &Conditions) -> Result<()> {
    let new = || Compiler::new(declarations, conditions, Context::Position);
    new().inherit(Place::Here)?;
    declarations.definitions.iter().try_for_each(|(_, code)| {
        // The most that any use would allow.
        let mut compiler = new();
        compiler.frame.other = Some(Place::Neighbour(0));
        let as_rule = compiler.formula(code).map(drop);
        compiler.context = Context::View;
        as_rule.or_else(|error| compiler.formula(code).map(drop).or(Err(error)))
    })
}

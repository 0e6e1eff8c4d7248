//! A stand-in for one rule of FXC, Direct3D's default compiler, which runs only on Windows.

use anyhow::{Result, ensure};
use naga::{AddressSpace, Block, Expression, Function, Handle, Module, Statement, TypeInner};

/// FXC can write by a variable index only into a plain array. For a vector, or an array in a
/// struct, it must unroll every loop around the write, and often gives up (error X3500).
pub fn check(module: &Module) -> Result<()> {
    let functions = module.functions.iter().map(|(_, function)| function);
    for function in functions.chain(module.entry_points.iter().map(|entry| &entry.function)) {
        let name = function.name.as_deref().unwrap_or_default();
        let is_refused = |pointer| is_refused(module, function, pointer);
        ensure!(
            !stores(&function.body).into_iter().any(is_refused),
            "{name} writes by a variable index into a vector, or into an array in a struct"
        );
    }
    Ok(())
}

fn stores(block: &Block) -> Vec<Handle<Expression>> {
    let stores_in = |statement: &Statement| match statement {
        Statement::Store { pointer, .. } => vec![*pointer],
        Statement::Block(inner) => stores(inner),
        Statement::If { accept: first, reject: second, .. }
        | Statement::Loop { body: first, continuing: second, .. } => {
            [stores(first), stores(second)].concat()
        }
        Statement::Switch { cases, .. } => {
            cases.iter().flat_map(|case| stores(&case.body)).collect()
        }
        _ => Vec::new(),
    };
    block.iter().flat_map(stores_in).collect()
}

fn is_refused(module: &Module, function: &Function, mut pointer: Handle<Expression>) -> bool {
    // The indices from the written element up to its variable. A variable index is `None`.
    let mut path = Vec::new();
    let mut ty = loop {
        let (base, index) = match function.expressions[pointer] {
            Expression::Access { base, .. } => (base, None),
            Expression::AccessIndex { base, index } => (base, Some(index)),
            Expression::LocalVariable(local) => break function.local_variables[local].ty,
            Expression::GlobalVariable(global) => match &module.global_variables[global] {
                global if global.space == AddressSpace::Private => break global.ty,
                _ => return false,
            },
            Expression::FunctionArgument(nth) => {
                match module.types[function.arguments[nth as usize].ty].inner {
                    TypeInner::Pointer { base, .. } => break base,
                    _ => return false,
                }
            }
            _ => return false,
        };
        pointer = base;
        path.push(index);
    };
    let mut in_struct = false;
    for index in path.into_iter().rev() {
        match (&module.types[ty].inner, index) {
            (TypeInner::Struct { members, .. }, Some(nth)) => {
                (ty, in_struct) = (members[nth as usize].ty, true);
            }
            (TypeInner::Array { base, .. }, _) if index.is_some() || !in_struct => ty = *base,
            _ => return index.is_none(),
        }
    }
    false
}

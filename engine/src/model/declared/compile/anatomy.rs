//! Compiles `[body]` and `[[genes]]`.

use std::ops::Range;

use gigaplate_language::ir::Node;
use gigaplate_language::lower::Scope;
use gigaplate_language::number::{Number, approximately};

use super::names::HERE;
use super::tick::check_length;
use super::{Compiler, Context};
use crate::common::error::Result;
use crate::model::declared::Conditions;
use crate::model::declared::anatomy::{Anatomy, Blank, CellProgram, Gene, Pose};
use crate::model::declared::code::Code;
use crate::model::declared::declarations::{Declarations, DeclaredBody, DeclaredGene, Shape};
use crate::model::declared::kernel::{Input, Kernel, Place};
use crate::model::declared::plane_layout::POSES;
use crate::model::quantities::HEADING;
use crate::model::rules::directions::opposite;

/// The name of a gene's number among its copies.
const COPY: &str = "copy";

pub fn anatomy(declarations: &Declarations, conditions: &Conditions) -> Result<Anatomy> {
    let at_a_cell = || Compiler {
        known_cells: vec![Place::Here],
        ..Compiler::new(declarations, conditions, Context::View)
    };
    let mut anatomy = Anatomy::default();
    if let Some(body) = &declarations.body {
        let mut compiler = at_a_cell();
        let parent = compiler.parent(&body.parent)?;
        anatomy.parent = Some(compiler.cell_program(&[parent], &body.parent)?);
        anatomy.poses = at_a_cell().poses(body)?;
    }
    let mut operations = 0;
    for declared in &declarations.genes {
        for copy in 0..declared.copies {
            let gene = at_a_cell().gene(declared, copy)?;
            operations += gene.program.0.ops.len();
            check_length(operations, Some(&declared.text))?;
            anatomy.genes.push(gene);
        }
    }
    Ok(anatomy)
}

/// The bytes within each pair of braces.
fn braces(code: &Code) -> Result<Vec<Range<usize>>> {
    let (mut found, mut start) = (Vec::new(), None);
    for (at, brace) in code.text.match_indices(['{', '}']) {
        match (brace, start.take()) {
            ("{", None) => start = Some(at + 1),
            ("}", Some(start)) => found.push(start..at),
            _ => return Err(code.error_at(at..at + 1, "this brace has no partner")),
        }
    }
    start.map_or(Ok(found), |at| Err(code.error_at(at - 1..at, "this brace has no partner")))
}

impl Compiler<'_> {
    fn parent(&mut self, code: &Code) -> Result<Node> {
        let (number, span) = (self.formula(code)?, &code.span());
        self.in_code(code, |this| {
            this.places_toward(span, &number)?;
            this.compute(span, |b| number.to_whole(b))
        })
    }

    fn cell_program(&mut self, outputs: &[Node], code: &Code) -> Result<CellProgram> {
        let program = self.b().finish(outputs);
        if program.inputs().all(|(_, input)| matches!(input, Input::Word(_, Place::Here))) {
            return Ok(CellProgram(program));
        }
        Err(code.error(
            "this can read only the cell's own quantities; let a rule store the rest in a variable",
        ))
    }

    fn poses(mut self, body: &DeclaredBody) -> Result<Option<Kernel>> {
        let pose_of = |shape: Shape| Pose(0).with_is_cell(1).with_shape(shape as u32).0;
        let mut pose = self.constant(pose_of(Shape::Stem));
        for (shape, code) in body.shapes.iter().rev() {
            let (holds, own) = (self.holds(Some(code))?, self.constant(pose_of(*shape)));
            pose = self.b().select(holds, own, pose);
        }
        let parent = self.parent(&body.parent)?;
        let heading = self.level(&self.standard(&HEADING), Place::Here);
        let (alive, selected) = (self.is_alive(Place::Here), self.selected());
        let turned = Pose(0).with_has_parent(1).with_facing(opposite(0)).0;
        let [zero, here, turned] = [0, HERE, turned].map(|word| self.constant(word));
        let b = self.b();
        let (has_parent, linked) = (b.less(parent, here), b.xor(parent, turned));
        let facing = b.select(has_parent, linked, heading);
        let pose = b.or(pose, facing);
        let pose = b.select(alive, pose, zero);
        self.only_if(selected, |this| this.set_bits(POSES, Place::Here, pose));
        self.finish_checked(Some(&body.parent))
    }

    /// Its text sees the `let`s of its condition.
    fn gene(mut self, gene: &DeclaredGene, copy: u32) -> Result<Gene> {
        let number = Number::of(self.b(), copy);
        self.frame.locals.push((COPY.to_owned(), number));
        let always = Code::new("", "true");
        self.with_formula(gene.when.as_ref().unwrap_or(&always), |this, condition| {
            let mut outputs = vec![this.condition(condition)?];
            let (text, mut blanks, mut done) = (&gene.text.text, Vec::new(), 0);
            for inside in braces(&gene.text)? {
                let before = text[done..inside.start - 1].to_owned();
                done = inside.end + 1;
                let (expression, words) = match text[inside.clone()].split_once(':') {
                    Some((expression, words)) => (expression, words.split('|').collect()),
                    None => (&text[inside], Vec::new()),
                };
                let code = Code { text: expression.into(), origin: gene.text.origin.clone() };
                let value = this.formula(&code)?;
                let blank = Blank {
                    range: this.b().range(value.word),
                    unit: approximately(&value.unit),
                    words: words.into_iter().map(str::to_owned).collect(),
                    is_site: !gene.drifts && this.b().value(value.word).is_none(),
                };
                outputs.push(value.word);
                blanks.push((before, blank));
            }
            let ending = text[done..].trim_end().to_owned();
            Ok(Gene { program: this.cell_program(&outputs, &gene.text)?, blanks, ending })
        })
    }
}

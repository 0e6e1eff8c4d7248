//! Messages from the shader compiler.

use std::fmt;

/// How much a [`Diagnostic`] matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The shader cannot run.
    Error,
    /// The shader can run, but may not do what was meant.
    Warning,
    /// More about another message.
    Note,
}

/// One message about a shader: naga's natively, and the browser's own in a browser.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it is an error, a warning or a note.
    pub severity: Severity,
    /// The line and the character in it, both from 1, where the compiler gives a place.
    pub place: Option<(u32, u32)>,
    /// The compiler's text.
    pub message: String,
}

impl Diagnostic {
    pub(crate) fn new(message: wgpu::CompilationMessage, wgsl: &str) -> Self {
        // wgpu counts bytes, and an editor counts characters.
        let place = message.location.and_then(|location| {
            let line = wgsl.get(..location.offset as usize)?.rsplit('\n').next()?;
            Some((location.line_number, line.chars().count() as u32 + 1))
        });
        let severity = match message.message_type {
            wgpu::CompilationMessageType::Error => Severity::Error,
            wgpu::CompilationMessageType::Warning => Severity::Warning,
            wgpu::CompilationMessageType::Info => Severity::Note,
        };
        Self { severity, place, message: message.message.trim().to_owned() }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((line, column)) = self.place {
            write!(f, "line {line}, column {column}: ")?;
        }
        f.write_str(&self.message)
    }
}

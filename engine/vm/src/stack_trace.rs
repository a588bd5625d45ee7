//! Walks the frames, whichever executor runs them.

use std::fmt;

use gearbox_bytecode::{Pc, Position};

use crate::{Code, FrameFlags, Gc, Proto, Value, Vm, trace_fields};

/// One call in progress.
#[derive(Clone, Copy)]
pub struct StackEntry {
    pub code: Gc<Code>,
    pub pc: Pc,
    pub is_construct: bool,
}

trace_fields!(StackEntry { code });

impl StackEntry {
    /// How many calls an error records.
    pub const DEFAULT_LIMIT: usize = 10;

    /// The byte offset in the source.
    pub fn offset(&self) -> u32 {
        // An error may outlive the bytecode of the function that threw it.
        let bytecode = self.code.bytecode.clone().or_else(|| {
            (self.code.bytecode_bytes > 0)
                .then(|| self.code.template.body.compile().ok())?
                .map(|compiled| compiled.bytecode)
        });
        let position = bytecode.as_ref().and_then(|bytecode| bytecode.positions.get(self.pc.index()));
        position.copied().unwrap_or(self.code.template.span.start)
    }

    pub fn position(&self) -> Position {
        self.code.template.source.position(self.offset())
    }
}

/// As a line of `stack` shows it after "at".
impl fmt::Display for StackEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Position { line, column }, template) = (self.position(), &self.code.template);
        let place = format!("{}:{line}:{column}", template.source.name);
        match template.display_name() {
            name if name.is_empty() => f.write_str(&place),
            name => write!(f, "{}{name} ({place})", if self.is_construct { "new " } else { "" }),
        }
    }
}

impl Vm {
    /// Every call of JavaScript code in progress, innermost first. Calls that an optimizer inlined are among them.
    pub(crate) fn stack_entries(&self) -> impl Iterator<Item = StackEntry> + use<> {
        let innermost = self.frame.existing().map(|frame| (frame, self.pc));
        let frames =
            std::iter::successors(innermost, |&(frame, _)| Some((frame.caller().existing()?, frame.caller_pc())));
        frames.filter_map(|(frame, pc)| Some((frame, frame.callee().as_closure()?.code, pc))).flat_map(
            |(frame, code, pc)| {
                let is_construct = frame.flags().contains(FrameFlags::CONSTRUCT);
                code.unfold_position(pc, is_construct)
            },
        )
    }

    /// The innermost function in progress that is no builtin.
    pub fn running_code(&self) -> Option<Gc<Code>> {
        self.stack_entries().map(|entry| entry.code).find(|code| !code.template.source.is_builtin)
    }

    /// The innermost `limit` calls, without those of builtins.
    pub fn stack_trace(&self, limit: usize) -> Vec<StackEntry> {
        self.stack_entries().filter(|entry| !entry.code.template.source.is_builtin).take(limit).collect()
    }

    /// The calls that an error records: as many as `Error.stackTraceLimit` says, from below the innermost of `hidden`.
    pub(crate) fn error_stack_trace(&self, hidden: Option<Gc<Code>>) -> Vec<StackEntry> {
        let constructor = self.proto(Proto::Error).peek(self.names.constructor).and_then(Value::as_object);
        let limit = constructor.and_then(|constructor| constructor.peek(self.names.stack_trace_limit));
        let limit = limit.map_or(StackEntry::DEFAULT_LIMIT, |limit| limit.as_number().unwrap_or(0.0) as usize);
        let mut entries = self.stack_entries();
        if let Some(hidden) = hidden {
            entries.find(|entry| entry.code == hidden);
        }
        entries.filter(|entry| !entry.code.template.source.is_builtin).take(limit).collect()
    }

    /// The source text of the callee of the running call, such as `a.b.c`, if it is that simple.
    pub(crate) fn callee_text(&self) -> Option<String> {
        let entry = self.stack_entries().next().filter(|entry| !entry.code.template.source.is_builtin)?;
        let (before, after) = entry.code.template.source.text.split_at_checked(entry.offset() as usize)?;
        let in_path = |c: char| c.is_alphanumeric() || "_$#.".contains(c);
        let after = after.strip_prefix("new ").unwrap_or(after);
        let end = &after[..after.find(|c| !in_path(c)).unwrap_or(after.len())];
        let start = before[before.trim_end_matches(in_path).len()..].trim_start_matches("...");
        let opening = if start.starts_with('.') { "(...)" } else { "" };
        (!end.is_empty() && !after[end.len()..].starts_with('[')).then(|| format!("{opening}{start}{end}"))
    }
}

//! The view `asm`: machine code, with source lines, guards and targets named.

use std::fmt;

use gearbox_vm::inspection::{InstalledCode, ListedExit};
use gearbox_vm::tiering::Reason;
use serde::Serialize;

use super::run::{Compiled, Heading, Origin, Run};

#[derive(Serialize)]
pub struct Asm {
    #[serde(flatten)]
    heading: Heading,
    code_bytes: usize,
    instructions: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    offset: u32,
    bytes: String,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    /// Not there in code that serves the whole function.
    #[serde(flatten)]
    origin: Option<Origin>,
    /// The source line, where that changes.
    #[serde(skip)]
    quote: Option<String>,
}

impl Run<'_> {
    pub fn asm(&self, compiled: &Compiled) -> Asm {
        let code = &compiled.code;
        Asm { heading: self.heading(compiled), code_bytes: code.bytes.len(), instructions: self.disassemble(code) }
    }

    #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
    fn disassemble(&self, code: &InstalledCode) -> Vec<Line> {
        let mut last_quote = None;
        let lines = gearbox_x64::decode(&code.bytes).into_iter().map(|decoded| {
            let exit = decoded.exit.and_then(|exit| code.exits.get(exit));
            let before = &code.positions[..code.positions.partition_point(|&(start, _)| start <= decoded.offset)];
            let position = exit.map(|exit| exit.position).or(before.last().map(|&(_, position)| position));
            let quote = position.map(|position| self.quote(code.function, position));
            let name = || decoded.ids.iter().find_map(|id| code.names.get(id)).cloned();
            let stub = decoded.stub.map(|stub| format!("stub {stub:?}"));
            Line {
                offset: decoded.offset,
                bytes: code.bytes[decoded.offset as usize..][..decoded.length]
                    .iter()
                    .map(|b| format!("{b:02x}"))
                    .collect(),
                note: exit.map(|exit| self.guard(exit)).or(stub).or_else(name),
                text: decoded.text,
                origin: position.map(|position| self.origin(code.function, position)),
                quote: quote.clone().filter(|_| std::mem::replace(&mut last_quote, quote.clone()) != quote),
            }
        });
        lines.collect()
    }

    #[cfg(not(all(target_arch = "x86_64", target_os = "linux")))]
    fn disassemble(&self, _: &InstalledCode) -> Vec<Line> {
        unreachable!("there are no tiers here")
    }

    #[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), expect(dead_code))]
    fn guard(&self, exit: &ListedExit) -> String {
        let expected: Vec<String> = exit.feedback.iter().map(|fact| self.fact(fact)).collect();
        match exit.reason {
            Reason::AfterCall => "leave if the call threw or invalidated this code".into(),
            Reason::TierUp => "leave for a higher tier".into(),
            Reason::WrongShape | Reason::WrongTarget | Reason::WrongElements if !expected.is_empty() => {
                format!("deopt: {}, expects {}", exit.reason.text(), expected.join(" or "))
            }
            reason => format!("deopt: {}", reason.text()),
        }
    }
}

impl fmt::Display for Asm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}, {} bytes", self.heading, self.code_bytes)?;
        for Line { offset, bytes, text, note, quote, .. } in &self.instructions {
            quote.iter().try_for_each(|quote| writeln!(f, "  ; {quote}"))?;
            let line = format!("  {offset:>6X}  {bytes:<22} {text:<36}");
            writeln!(f, "{}", note.as_ref().map_or(line.trim_end().to_owned(), |note| format!("{line} ; {note}")))?;
        }
        writeln!(f)
    }
}

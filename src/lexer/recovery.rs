//! Going back to a string or element that never ends, to take it for less.

use super::Lexer;

/// Where to go back to if the string or element that began here never ends.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    opener: usize,
    tokens: usize,
    comments: usize,
    frames: usize,
}

impl Lexer<'_> {
    /// Notes that a string or element begins here, unless one is open already.
    pub(super) fn mark_opener(&mut self) {
        if self.open_checkpoint().is_none() {
            self.checkpoint = Some(Checkpoint {
                opener: self.position,
                tokens: self.out.tokens.len(),
                comments: self.out.comments.len(),
                frames: self.out.frames.len(),
            });
        }
    }

    pub(super) fn open_checkpoint(&self) -> Option<Checkpoint> {
        self.checkpoint.filter(|checkpoint| {
            let frame = self.out.frames.get(checkpoint.frames);
            frame.is_some_and(|frame| frame.open as usize == checkpoint.tokens)
        })
    }

    /// Goes back to the outermost open string or element, which has proved to be broken.
    pub(super) fn retry(&mut self) -> bool {
        let Some(checkpoint) = self.open_checkpoint() else {
            return false;
        };
        self.checkpoint = None;
        let repeated = checkpoint.opener == self.broken_opener;
        if repeated || !self.spend(self.position.saturating_sub(checkpoint.opener)) {
            return false;
        }
        let opener = self.out.tokens[checkpoint.tokens];
        (self.parent, self.next_flags) = (opener.parent, opener.flags);
        self.out.tokens.truncate(checkpoint.tokens);
        self.out.comments.truncate(checkpoint.comments);
        self.out.frames.truncate(checkpoint.frames);
        (self.position, self.broken_opener) = (checkpoint.opener, checkpoint.opener);
        self.line_start = self.line_start.min(self.position);
        self.after_heredocs = None;
        true
    }

    pub(super) fn spend(&mut self, bytes: usize) -> bool {
        self.retry_budget = self.retry_budget.saturating_sub(bytes);
        self.retry_budget > 0
    }
}

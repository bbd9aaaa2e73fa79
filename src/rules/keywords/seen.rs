//! What a file's keywords say of it.

use crate::rules::sinks::Rows;

bitflags::bitflags! {
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub(super) struct Signs: u8 {
        const DATA = 1;
        /// More than a word such as `user` or `email`, which is as often part of another name or of a comment.
        const SURE_DATA = 1 << 1;
        const HEALTH = 1 << 2;
        /// A sink that needs no row: the project's own, or line mode's.
        const OWN_SINK = 1 << 3;
        /// A model's brand, call or host.
        const MODEL = 1 << 4;
        /// The two halves of a request that any client could send to a model.
        const MODEL_ARGUMENT = 1 << 5;
        const PROMPT_ARGUMENT = 1 << 6;
        /// A client's word in the name of a call.
        const WRAPPER = 1 << 7;
    }
}

/// What the keywords of a file have shown so far.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Seen {
    pub(super) signs: Signs,
    /// The sinks that a client's name has stood for, and those that a method's has.
    pub(super) clients: Rows,
    pub(super) methods: Rows,
}

impl Seen {
    /// Whether the file can hold a leak.
    pub fn is_candidate(&self) -> bool {
        self.has_data()
            && (self.rows() != 0 || self.signs.contains(Signs::OWN_SINK) || self.may_hold_request())
    }

    pub(super) fn has_data(&self) -> bool {
        self.signs.contains(Signs::DATA)
    }

    pub fn is_health_code(&self) -> bool {
        self.signs.contains(Signs::HEALTH)
    }

    pub fn may_call_a_model(&self) -> bool {
        self.signs.contains(Signs::MODEL) || self.may_hold_request()
    }

    pub(crate) fn may_call_a_wrapper(&self) -> bool {
        self.signs.contains(Signs::WRAPPER)
    }

    fn may_hold_request(&self) -> bool {
        (self.signs).contains(Signs::MODEL_ARGUMENT | Signs::PROMPT_ARGUMENT)
    }

    /// The built-in sinks that the file can call.
    pub(crate) fn rows(&self) -> Rows {
        self.clients & self.methods
    }

    /// Notes one of line mode's keywords, which are either sinks or data.
    pub fn add_line_keyword(&mut self, is_sink: bool) {
        self.signs |= if is_sink {
            Signs::OWN_SINK
        } else {
            Signs::DATA
        };
    }

    /// As if the file named data and every sink, for checking that the gate loses nothing.
    pub fn with_everything(self) -> Self {
        self.with(Self {
            signs: Signs::all() - Signs::HEALTH,
            clients: Rows::MAX,
            methods: Rows::MAX,
        })
    }

    pub(super) fn with(self, other: Self) -> Self {
        Self {
            signs: self.signs | other.signs,
            clients: self.clients | other.clients,
            methods: self.methods | other.methods,
        }
    }

    pub(super) fn of(signs: Signs) -> Self {
        Self {
            signs,
            ..Self::default()
        }
    }
}

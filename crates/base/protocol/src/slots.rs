//! The slots that the dialogue engine itself reads or writes. The rest are each application's own.

/// A filled-in form's values, as a JSON object.
pub const FORM: &str = "form";
/// On the buttons of a proposal: what it would do.
pub const ACT: &str = "act";
/// On an offer to take an effect back: the flow that had it.
pub const UNDOES: &str = "undoes";

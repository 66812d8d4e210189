//! NATS subjects. Records have their own, because a stream over a request subject would answer the caller.

/// Recorded turns.
pub const TURNS: &str = "floorwalker.turns";
pub const TURN_STREAM: &str = "FLOORWALKER_TURNS";
/// Below this, each orchestrator replica receives its agents' answers.
pub const ANSWERS: &str = "floorwalker.answers";
/// Below this, a replica announces that a session's next message may go ahead.
pub const RELEASES: &str = "floorwalker.releases";

/// Whether an agent or a version may have this name, which goes into subjects.
pub fn is_name(name: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    (1..=32).contains(&name.len()) && name.bytes().all(allowed)
}

/// Where the orchestrator calls an agent.
pub fn call(agent: &str) -> String {
    format!("floorwalker.call.{agent}")
}

/// Where operators call an agent. Nothing sent here has an effect.
pub fn replay(agent: &str) -> String {
    format!("floorwalker.replay.{agent}")
}

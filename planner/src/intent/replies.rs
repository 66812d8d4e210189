//! Messages that answer what was asked or offered, or ask for nothing.

use classifier::OUT_OF_SCOPE;
use protocol::bus::{Command, Situation, command::Kind};
use text::{answers, numbers::in_digits, pattern, yes::plain_yes};

use super::request::{FRAGMENT, REVISE, Request};
use crate::{
    emergencies::{CHEAPER, OPTION},
    report::{ANSWER, Report},
};

/// Below this the message is unclear.
const LEAST_CONFIDENCE: f32 = 0.25;
const FETCHES_A_PERSON: f32 = 0.45;
const UNDOES: f32 = 0.4;
/// A longer message says more than which offer it picks.
const MOST_BYTES_OF_A_PICK: usize = 42;

fn is_yes(plain: &str) -> bool {
    plain_yes(plain, &[]).is_some()
}

/// Whether it takes the recommended option: "ok, swap it", "就按你说的换".
fn agrees(plain: &str) -> bool {
    let verb = pattern!(
        r"就?[按照听]你[说推荐]*的?[来办]?|(?:这[样么])?(?:[换改]|调整?)|就?[按用]这个(?:方案)?来?|\b(?:swap|switch|change|apply|make|take|use|go with|i'll)(?: (?:it|that|this|them|the (?:swap|change)s?))?\b"
    );
    is_yes(plain) || verb.is_match(plain) && is_yes(&format!("ok {}", verb.replace_all(plain, " ")))
}

/// The command of the offer that normalised text picks.
pub fn choice(plain: &str, situation: &Situation) -> Option<Command> {
    let question = situation.question.as_ref()?;
    let (offers, digits) = (&question.offers, in_digits(plain));
    let is_label = |label: &str| text::words(&text::normalize(label)).eq(text::words(plain));
    if let Some(offer) = offers.iter().find(|offer| is_label(&offer.label)) {
        return offer.command.clone();
    }
    let is_refused =
        pattern!(r"不[要用行好想选]|别|\b(?:no|not|don't|neither)\b|\?|吗").is_match(plain);
    let has_options = question.slot == OPTION;
    if has_options && agrees(plain) || offers.len() == 1 && is_yes(plain) {
        return offers.first()?.command.clone();
    }
    if is_refused
        || plain.len() > MOST_BYTES_OF_A_PICK
        || pattern!(r"[天日版]|day|version").is_match(plain)
    {
        return None;
    }
    if has_options && pattern!(r"便宜|省钱|cheap").is_match(plain) {
        return Some(Command::fill(OPTION, CHEAPER));
    }
    let described = [
        pattern!(
            r"推荐的?(?:方案|那|$|[吧来就])|前者|前1个|recommended|recommendation|you recommend|former|(?:^|option |plan |方案|选)a(?:$|[ ,.]*please|吧|方案)"
        ),
        pattern!(r"备选|另|后者|后1个|后面那|alternative|\bother|latter|last one|\bb\b"),
    ];
    let number = pattern!(r"(?:方案|选择?|\bplan) ?(\d)")
        .captures(&digits)
        .and_then(|found| found[1].parse().ok());
    let index = match number
        .or_else(|| answers::bare_number(&digits))
        .or_else(|| answers::position(&digits))
    {
        Some(number) => number.checked_sub(1)?,
        None => described
            .iter()
            .position(|words| has_options && words.is_match(&digits))?,
    };
    offers.get(index)?.command.clone()
}

/// The one offer that has a word of the message: "shorten it, then".
fn echoed(plain: &str, situation: &Situation) -> Option<Command> {
    let words = pattern!(r"[a-z]{5,}|缩短|提高")
        .find_iter(plain)
        .map(|word| word.as_str());
    let words: Vec<_> = words.collect();
    let offers = situation.question.as_ref()?.offers.iter();
    let mut echoed = offers.filter(|offer| {
        words
            .iter()
            .any(|word| offer.label.to_lowercase().contains(word))
    });
    let (first, second) = (echoed.next()?, echoed.next());
    first
        .command
        .clone()
        .filter(|_| second.is_none() && !pattern!(r"不|别|n't|\bnot?\b").is_match(plain))
}

/// For a message that is no request of its own.
pub fn reply(plain: &str, request: &Request, situation: &Situation) -> Option<Command> {
    let (label, heard) = (request.label.as_str(), &request.heard);
    let chat = |kind: &str| Command::named(Kind::Chat, kind);
    let asked = situation
        .question
        .as_ref()
        .map_or("", |question| question.slot.as_str());
    let answers = match asked {
        "minutes" => {
            heard.minutes.or(heard.clock).is_some() || heard.days.is_some() || heard.date.is_some()
        }
        "day" => heard.names_a_day(),
        "place" => !heard.places.is_empty() || heard.elsewhere.is_some(),
        _ => false,
    };
    let asks_for_more =
        !matches!(request.flow(), "reply" | "trip.emergency") && text::words(plain).count() > 6;
    Some(match label {
        _ if answers && !asks_for_more => {
            Command::fill(format!("{ANSWER}{asked}"), heard.to_json())
        }
        _ if asked == OPTION
            && heard.is_blank()
            && label != "reply/no"
            && pattern!(r"别的|其他|方案|alternative|other|option").is_match(plain) =>
        {
            Command::fill(OPTION, "")
        }
        "smalltalk/thanks"
            if !situation.awaits_consent && pattern!("谢|thank|thx|cheers").is_match(plain) =>
        {
            chat("thanks")
        }
        "smalltalk/bye" if !situation.awaits_consent => chat("bye"),
        REVISE if heard.is_blank() => return echoed(plain, situation),
        _ if request.flow() == "trip.undo" && request.confidence < UNDOES => chat("unclear"),
        _ if is_yes(plain) => chat(dialogue::ACKNOWLEDGED),
        "reply/no" if !situation.active_flow.is_empty() => Command::of(Kind::Decline),
        "reply/hedge" if situation.awaits_consent => Command::of(Kind::Hedge),
        "reply/hedge" => chat("wait"),
        "reply/no" => chat("negation"),
        FRAGMENT if !heard.is_blank() => return None,
        _ if label == FRAGMENT || request.confidence < LEAST_CONFIDENCE => chat("unclear"),
        _ if request.flow() == "human" && request.confidence < FETCHES_A_PERSON => chat("unclear"),
        OUT_OF_SCOPE => chat(OUT_OF_SCOPE),
        _ if request.flow() == "human" => Command::hand_off(&heard.detail),
        _ if request.flow() == "smalltalk" => chat(&heard.detail),
        _ => return None,
    })
}

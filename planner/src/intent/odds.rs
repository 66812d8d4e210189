//! How much likelier each label is for what was heard, for telling words, and for the conversation so far.

use classifier::OUT_OF_SCOPE;
use itinerary::Pace;
use text::pattern;

use super::{
    earlier::Earlier,
    request::{CHANGE, FRAGMENT, NEW, REVISE, SPEND},
};
use crate::heard::Heard;

const CUED: f32 = 4.0;
const UNCUED: f32 = 0.08;

pub fn odds(label: &str, masked: &str, heard: &Heard, earlier: &Earlier) -> f32 {
    let amends = pattern!(
        r"[改换缩延加减]|[多少再][玩待住留]|\b(?:instead|make it|change|shorten|extend|add|actually|only|just|rather)\b"
    );
    let is_a_trip = (heard.has_destination() || heard.elsewhere.is_some())
        && heard.days.is_some_and(|days| days > 1)
        && heard.day_numbers.is_empty()
        && !(earlier.has_plan && amends.is_match(masked));
    // The wishes that follow a place and a length sound like changes, and are none.
    if is_a_trip && (label == REVISE || label.starts_with(CHANGE) || label == SPEND) {
        return 0.002;
    }
    for_words(label, masked)
        * for_silence(label, masked, heard, earlier)
        * for_facts(label, heard, earlier)
        * for_conversation(label, heard, earlier)
}

/// For words that the examples cannot show in every setting.
fn for_words(label: &str, masked: &str) -> f32 {
    let cue = match label {
        "trip.emergency/weather" | "info.ask/weather" => {
            pattern!(
                r"[雨雪]|台风|天气|气温|\b(?:rain|snow|weather|forecast|typhoon|pouring|[a-z]*storm)"
            )
        }
        "trip.emergency/delay" => {
            pattern!(r"延误|晚点[了\d]|误机|没赶上|\b(?:delayed|missed|running late)\b")
        }
        "trip.emergency/closure" => pattern!(
            r"@.{0,8}(?:关门了|关了|闭馆了|不开了|没开)|@.{0,20}\b(?:closed|shut|sold out)\b[^?]*$"
        ),
        "budget.view" | "budget.trim" => {
            pattern!(
                r"贵|超[了支预没]|开销|花销|花费|费用|省钱|\b(?:pricey|expensive|cost|spend|afford)"
            )
        }
        SPEND => pattern!(
            r"(?:花了|付了|用了|花掉|记账|记1[笔下]).{0,8}\d|\b(?:spent|paid|log|record)\b.*\d"
        ),
        "info.ask/place" => {
            pattern!(
                r"@.*(?:开.{0,3}吗|开不开|几点|门票)|^@[^去加删换挪放]{1,6}[不没吗]\??$|^(?:is|does|when|what time) .*@"
            )
        }
        "trip.undo/back" => pattern!(r"撤[销回了]|还原|\b(?:undo|revert|restore)\b"),
        "trip.change/remove" => {
            pattern!(
                r"(?:^|[^别要])(?:删|去掉|拿掉)|不[要去](?:它|这个|那个)|^(?:remove|delete|drop|ditch)\b"
            )
        }
        "human/safety" => pattern!(
            r"发烧|医生|医院|救护|受伤|护照.{0,3}丢|被[偷抢]|\b(?:fever|doctor|hospital|ambulance|injur|stolen|robbed|bleeding)"
        ),
        "trip.emergency/hotel" => pattern!(
            r"(?:酒店|房间).{0,6}[吵脏差臭烂味坏漏]|\b(?:hotel|room).{0,20}\b(?:noisy|dirty|awful|terrible|horrible|bad|gross)"
        ),
        "smalltalk/advice" => {
            pattern!(r"小费|季节|几月|注意|\b(?:tip|tips|tipping|season|etiquette|pack)\b")
        }
        // A question seldom changes the trip, and a wrong change costs more than a wrong answer.
        NEW | REVISE => {
            return if pattern!(
                r"^(?:what'?s|where|when|which|who|is there|are there)\b|哪[里个家天儿]"
            )
            .is_match(masked)
            {
                1.0 / CUED
            } else {
                1.0
            };
        }
        "trip.change/add" => {
            pattern!(r"[加塞插补添][上个1进入]|\b(?:add|include|squeeze|throw in) ")
        }
        "trip.change/move" => pattern!(r"[挪移]到|\bmove (?:@|it|that)"),
        _ => return 1.0,
    };
    if cue.is_match(masked) { CUED } else { 1.0 }
}

/// Against labels that are seldom meant without some word of their kind, above all those that lose a traveller's work.
fn for_silence(label: &str, masked: &str, heard: &Heard, earlier: &Earlier) -> f32 {
    let needed = match label {
        NEW if !earlier.awaits_a_city() && heard.days.is_none() && heard.amount.is_none() => {
            pattern!(
                r"去|玩|游|行|规划|计划|攻略|安排|路线|假|\b(?:plan|trip|itinerar|go|visit|travel|holiday|vacation|tour|head|off to|start|route|schedule|see|do\b)"
            )
        }
        "trip.change/remove" => pattern!(
            r"[不没][一-龥@%]|[别删砍撤除免跳]|[去拿划踢]掉|取消|算了|去过|[留清]空|空[出着]|留白|休息|自由|pass|n't|\b(?:no|not|nothing|dont|remov|delet|drop|ditch|skip|cut|cancel|clear|free|empty|off|out|rid|lose|axe|scra|forget|without|already|been|seen|did|rest|kill|nix|bin|exclud|hate|enough)"
        ),
        "trip.change/add" if !heard.has_subject() && earlier.last.heard.places.is_empty() => {
            pattern!(
                r"[加再多排塞插补添放去住选要]|\b(?:add|more|another|else|extra|fit|put|includ|squeeze|throw|fill|take|stay|go|do|that|it|1)"
            )
        }
        "trip.undo/back" => pattern!(
            r"[撤退回原旧悔错]|恢复|之前|以前|刚才|[上前]1|不算|作废|没说|版|\b(?:undo|re|back|previous|before|old|earlier|original|version|mistake|scra|change|was\b|cancel|discard)"
        ),
        "info.ask/rate" => pattern!(
            r"汇率|多少|[换合兑算值价涨几呢对]|等于|\b(?:how|what|conver|rate|in|to|worth|exchange)"
        ),
        "smalltalk/thanks" => pattern!(r"[谢棒赞好美心意害谱]|不错|辛苦|喜欢|合适|[a-z]"),
        "smalltalk/bye" => {
            pattern!(r"[见拜安聊]|没有了|没别|没事|[这到]这|就这|下了|走了|88|[a-z]")
        }
        _ => return 1.0,
    };
    if needed.is_match(masked) { 1.0 } else { UNCUED }
}

fn for_facts(label: &str, heard: &Heard, earlier: &Earlier) -> f32 {
    let has_day = !heard.day_numbers.is_empty();
    let has_place = !(heard.places.is_empty() && heard.not_places.is_empty());
    let has_city =
        !(heard.cities.is_empty() && heard.region.is_empty() && heard.elsewhere.is_none());
    let has_terms = heard.days.is_some_and(|days| days > 1) || heard.amount.is_some();
    let has_subject = heard.has_subject() || earlier.last.heard.has_subject();
    let asks_nothing =
        label.starts_with("smalltalk") || label.starts_with("reply") && label != FRAGMENT;
    let adjusts = heard.more_days.or(heard.more_party).is_some() || heard.max_sights.is_some();
    match label {
        NEW | REVISE if has_day => 0.1,
        NEW if adjusts && earlier.has_plan || !has_city && !heard.not_cities.is_empty() => 0.1,
        NEW if has_city && has_terms => 5.0,
        NEW if has_city && !earlier.has_plan => 2.0,
        REVISE if adjusts || heard.shift.is_some() && !has_place => 20.0,
        REVISE if !(heard.diets.is_empty() && heard.not_company.is_empty()) => 8.0,
        REVISE if heard.lodging.is_some() && heard.category.is_some() => 4.0,
        REVISE if !heard.company.is_empty() || heard.pace.is_some() || heard.party.is_some() => 2.0,
        "trip.change/lighten" if has_day && heard.pace == Some(Pace::Slow) => 8.0,
        "trip.change/remove" if !(heard.not_cities.is_empty() && heard.not_places.is_empty()) => {
            3.0
        }
        "trip.change/add" if has_city && !earlier.has_plan && !has_day => 0.5,
        "trip.change/add" if !has_subject => 0.3,
        "trip.change/start" | "trip.change/end" if heard.clock.is_some() => 3.0,
        "trip.change/move" | "trip.change/lighten"
            if !heard.names_a_day() && heard.shift.is_none() =>
        {
            0.3
        }
        "info.ask/flight" if heard.minutes.is_some() => 0.1,
        "info.ask/place" if !has_subject => 0.3,
        "info.ask/rate" if heard.currencies.is_empty() && heard.amount.is_none() => 0.5,
        SPEND if heard.amount.is_none() => 0.1,
        "trip.undo/back" | "trip.undo/redo" | "budget.trim" | "budget.spend/retract"
            if has_place =>
        {
            0.2
        }
        "smalltalk/booking" | "smalltalk/advice" | "smalltalk/unable" => 1.0,
        _ if asks_nothing && (has_day || has_place || has_city || has_terms) => 0.1,
        OUT_OF_SCOPE if has_day || has_place || heard.has_destination() => 0.3,
        _ => 1.0,
    }
}

fn for_conversation(label: &str, heard: &Heard, earlier: &Earlier) -> f32 {
    match (earlier.last.label.as_str(), label) {
        ("trip.undo/back", "trip.undo/redo") => 2.0,
        (SPEND, SPEND | "budget.spend/retract") => 2.0,
        (_, "budget.spend/retract") => 0.5,
        (_, SPEND) if !earlier.has_plan && heard.has_destination() => 0.3,
        _ => 1.0,
    }
}

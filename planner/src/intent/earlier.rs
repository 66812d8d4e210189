//! What a request leaves unsaid and the conversation supplies: "it", "the second one", "and day 3?", "no, Tuesday".

use itinerary::Category;
use service::Task;
use text::pattern;

use super::request::{CHANGE, FRAGMENT, NEW, REVISE, Request, SPEND};
use crate::{
    heard::{Heard, Last},
    memory,
};

#[derive(Clone, Default)]
pub struct Earlier {
    pub has_plan: bool,
    pub last: Last,
    /// Whether the last request changed the plan.
    pub is_saved: bool,
    /// The places of the last list.
    pub listed: Vec<String>,
}

impl Earlier {
    pub fn of(task: &Task) -> Self {
        Self {
            has_plan: task.recall(memory::PLANNED).is_some(),
            last: task.recall_json(memory::LAST),
            is_saved: task.recall(memory::SAVED).is_some(),
            listed: task.recall_json(memory::LISTED),
        }
    }

    pub fn awaits_a_city(&self) -> bool {
        !self.has_plan || self.last.label == NEW && !self.is_saved
    }

    /// The request in full. A correction of a change has the undoing of that before it.
    pub fn complete(&self, mut request: Request) -> Vec<Request> {
        let corrects = pattern!(r"不对|错了|[记说看][岔混反]|口误|手[滑误]|更正|不是|(?:^|[ ,])是\d|[我意思]是说|应该是|改成|其实|还是|\b(?:sorry|meant?|actually|(?:wh)?oops|typo|my (?:bad|mistake)|correction|no|not|wait|instead|rather|make (?:it|that)|should (?:be|have))\b").is_match(&request.text);
        self.pick_from_list(&mut request.heard);
        let was_a_fragment = request.label == FRAGMENT;
        if was_a_fragment {
            self.continue_last(&mut request, corrects);
        }
        self.reconsider(&mut request, corrects);
        self.supply_subject(&mut request);
        if was_a_fragment && corrects && self.is_saved && request.flow() == CHANGE {
            let mut undo = Request {
                heard: Heard::default(),
                ..request.clone()
            };
            undo.relabel("trip.undo/back");
            return vec![undo, request];
        }
        vec![request]
    }

    fn pick_from_list(&self, heard: &mut Heard) {
        let is_in_view = self.last.label.starts_with("info.ask")
            && matches!(
                heard.detail.as_str(),
                "add" | "place" | "route" | "fragment"
            );
        if let Some(id) = heard.nth(&self.listed).filter(|_| is_in_view) {
            heard.places = vec![vec![id.clone()]];
            (heard.position, heard.likes) = (None, Vec::new());
        }
    }

    /// A fragment asks the last request again with new facts, or else is a term of the trip.
    fn continue_last(&self, request: &mut Request, corrects: bool) {
        let (heard, last) = (&request.heard, self.last.label.as_str());
        let has_terms = heard.days.or(heard.party).is_some() || heard.amount.is_some();
        let (has_place, has_day) = (!heard.places.is_empty(), heard.names_a_day());
        let continues = match last.split('/').next().unwrap_or_default() {
            _ if last == "info.ask/rate" => heard.amount.is_some() || !heard.currencies.is_empty(),
            _ if last == "info.ask/flight" => heard.flight.is_some(),
            SPEND => {
                heard.amount.is_some()
                    || corrects && (heard.category.is_some() || !heard.currencies.is_empty())
            }
            "info.ask" if last.ends_with("weather") || last.ends_with("place") => !has_terms,
            "info.ask" => {
                !has_terms
                    && !has_day
                    && heard.position.is_none()
                    && (!has_place || last.ends_with("route"))
            }
            "budget.view" => !has_terms && !heard.has_destination(),
            "trip.emergency" => {
                !self.is_saved && !has_terms && (corrects || heard.minutes.is_some())
            }
            CHANGE if has_terms => false,
            CHANGE => corrects || !self.is_saved || heard.has_subject() && !last.ends_with("swap"),
            _ => false,
        };
        if continues && !heard.is_blank() {
            request.heard = heard.clone().over(&self.last.heard);
            return request.relabel(if last.starts_with(SPEND) { SPEND } else { last });
        }
        let awaits_a_city = self.awaits_a_city();
        let asks_about_a_day = has_day
            && pattern!(r"呢|吗|\?|[今明后]天|周\d|\b(?:what|how|and)|day\b|tomorrow")
                .is_match(&request.text);
        let names_no_city = !heard.has_destination() && heard.elsewhere.is_none();
        let label = if !heard.day_numbers.is_empty()
            || self.has_plan && names_no_city && !has_terms && !corrects && asks_about_a_day
        {
            "trip.show/plan"
        } else if has_place && !has_terms {
            "info.ask/place"
        } else if heard.flight.is_some() {
            "info.ask/flight"
        } else if names_no_city || corrects && !awaits_a_city {
            REVISE
        } else if has_terms || awaits_a_city {
            NEW
        } else {
            "info.ask/sights"
        };
        request.relabel(label);
    }

    /// "Move it to day 3", or "how much is a ticket?", means what was last spoken of.
    fn supply_subject(
        &self,
        Request {
            label, heard, text, ..
        }: &mut Request,
    ) {
        let points = pattern!(r"它|[那这][里儿个边]|\b(?:it|that|there|them)\b").is_match(text);
        let is_general = pattern!(r"景点|地方|活动|空|休息|1个|[加来排]1?[点些]|\b(?:[a-z]+thing|sight|stop|place|activit|stuff|free|empty|clear|rest|another|more)").is_match(text);
        let is_open =
            heard.position.is_none() && heard.morning.is_none() && heard.day_numbers.len() < 2;
        let needs_one = match label.as_str() {
            "info.ask/place" | "info.ask/route" => {
                heard.origin.is_none() && heard.day_numbers.is_empty()
            }
            "info.ask/sights" | "info.ask/food" => {
                pattern!(r"附近|周[边围]|旁边|那[里儿边]|\b(?:near|around|there)").is_match(text)
            }
            "trip.emergency/closure" => points,
            NEW => self.last.label.starts_with("info.ask") && self.last.heard.places.is_empty(),
            REVISE => self.last.label.contains("/hotel") && heard.lodging.is_some(),
            "trip.change/add" => !is_general && heard.category != Some(Category::Food),
            "trip.change/move" => is_open,
            "trip.change/remove" => is_open && !is_general && (points || !heard.names_a_day()),
            "trip.change/swap" => is_open && (points || !heard.names_a_day()),
            _ => false,
        };
        let last = &self.last.heard;
        let is_a_list = matches!(label.as_str(), "info.ask/sights" | "info.ask/food");
        // What to look for, or to put in its place, is not the subject.
        let has_one = match label.as_str() {
            _ if is_a_list || label == NEW => heard.has_destination() || heard.elsewhere.is_some(),
            "trip.change/swap"
                if pattern!(r"(?:它|[这那]个)[换改]|(?:swap|replace|change) (?:it|that) ")
                    .is_match(text) =>
            {
                heard.places.len() + heard.not_places.len() + heard.cities.len() > 1
            }
            _ => heard.has_subject(),
        };
        if needs_one && !has_one {
            // After a list, "that one" is its first.
            let is_listed = ["sights", "hotels", "food"].contains(&last.detail.as_str())
                && self.last.label.starts_with("info.ask");
            let listed = self
                .listed
                .first()
                .filter(|_| is_listed && !is_a_list)
                .map(|id| vec![id.clone()]);
            let named = last.places.last().or(last.not_places.last()).cloned();
            heard.places.splice(
                0..0,
                listed.or(named).filter(|_| !label.starts_with("trip.plan")),
            );
            if heard.places.is_empty() && (is_a_list || !self.last.label.starts_with("trip.plan")) {
                heard.cities.extend(last.cities.last().cloned());
            }
        }
    }

    /// Labels that mean something else in this conversation, or with these facts.
    fn reconsider(&self, request: &mut Request, corrects: bool) {
        let (heard, last) = (&mut request.heard, self.last.label.as_str());
        if last.contains("/hotel") && heard.category.is_none() {
            heard.dining = None;
        }
        if last == "trip.show/changes" && request.label == "trip.undo/back" {
            heard.version = heard.version.or(self.last.heard.version);
        }
        let label = match request.label.as_str() {
            "trip.undo/back"
                if last.starts_with(SPEND)
                    && !last.ends_with("retract")
                    && heard.version.is_none() =>
            {
                "budget.spend/retract"
            }
            "trip.undo/back" if last == "trip.undo/back" && pattern!(r"^[^上之原前版]*恢复[吧啊 。!]*$").is_match(&request.text) => "trip.undo/redo",
            "trip.change/start" if pattern!("的飞机|的航班|flight|train|火车").is_match(&request.text) && heard.day_numbers.iter().any(|day| *day < 0) => "trip.change/end",
            "trip.change/swap" | "trip.change/add" if last.contains("/hotel") && heard.lodging.is_some() && !heard.names_a_day() && heard.places.is_empty() => REVISE,
            "budget.view" if last.starts_with("info.ask") && !self.last.heard.places.is_empty() && !heard.names_a_day() && !pattern!(r"[总共]|预算|人均|剩|行程|花了|total|budget|trip|all|spent|left|each|person").is_match(&request.text) => "info.ask/place",
            "budget.spend/retract" if heard.amount.is_some() && corrects => "budget.spend/correct",
            SPEND
                if corrects
                    && last.starts_with(SPEND)
                    && !pattern!("实际|actually cost").is_match(&request.text) =>
            {
                "budget.spend/correct"
            }
            NEW if self.has_plan
                && !heard.has_destination()
                && heard.elsewhere.is_none()
                && !heard.is_blank()
                && !self.awaits_a_city() =>
            {
                REVISE
            }
            // One place fewer need not replan every day.
            REVISE if self.has_plan && !heard.has_terms() && heard.places.is_empty() && !heard.not_places.is_empty() && heard.company.is_empty() => "trip.change/remove",
            "trip.change/add" if heard.category == Some(Category::Food) && !heard.has_subject() => {
                "info.ask/food"
            }
            _ => return,
        };
        request.relabel(label);
    }
}

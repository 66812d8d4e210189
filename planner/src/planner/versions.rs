//! The saved versions of a plan: showing, comparing and going back.

use protocol::bus::Outcome;
use serde_json::json;
use service::{AgentError, Outcomes, Task, tools::ToolError};

use super::Planner;
use crate::{
    Answer,
    heard::Heard,
    records::{GetVersion, SaveVersion, Version, origin},
    voice::lines,
};

fn asked_version(heard: &Heard, current: &Version) -> Option<i32> {
    heard
        .version
        .map(|number| if number == 0 { current.trip } else { number })
}

impl Planner {
    pub(super) async fn version(
        &self,
        task: &Task,
        number: Option<i32>,
    ) -> Answer<Option<Version>> {
        let found = self.0.gate.call::<GetVersion>(task, (number, origin(task)));
        Ok(found.await?)
    }

    /// False when another session has changed the plan meanwhile.
    pub(super) async fn save(&self, task: &Task, version: &Version) -> Answer<bool> {
        let input = (version.clone(), origin(task));
        match self.0.gate.call::<SaveVersion>(task, input).await {
            Err(ToolError::Refused(_)) => Ok(false),
            saved => saved.map(|()| true).map_err(AgentError::from),
        }
    }

    pub(super) fn show(&self, task: &Task, heard: &Heard, current: &Version) -> Answer {
        let (voice, now) = (self.0.voice(task), &current.snapshot);
        let (mut days, count) = (heard.days_of(&now.plan), now.plan.days.len());
        if days.is_empty() {
            let is_named = |day: &itinerary::Day| {
                heard
                    .cities
                    .iter()
                    .any(|city| city == day.city() || *city == day.hotel.city)
                    || heard.places.iter().flatten().any(|id| day.visits(id))
            };
            days.extend((0..count).filter(|&index| is_named(&now.plan.days[index])));
        }
        let is_absent = days.is_empty()
            && !(heard.places.is_empty() && heard.cities.is_empty() && heard.elsewhere.is_none());
        if days.iter().any(|day| *day >= count) {
            return voice
                .say("refusal.no_such_day", json!({ "days": count }))
                .map(Outcome::done);
        } else if is_absent {
            return voice.say("plan.absent", json!({})).map(Outcome::done);
        } else if heard.detail == "hotels" {
            return voice.hotels(now, &days).map(Outcome::done);
        } else if days.is_empty() {
            let outside = heard.date.map(|date| voice.date(date)).transpose()?;
            return voice.plan(
                current,
                vec![voice.say("plan.outside", json!({ "date": outside }))?],
            );
        }
        let links = voice.maps(now, &days)?;
        let urls = links
            .iter()
            .map(|link| format!("{}: {}", link.label, link.url));
        let text = lines([voice.days(now, &days)?].into_iter().chain(urls));
        Ok(Outcome::done(text).show(|reply| reply.links = links))
    }

    pub(super) async fn compare(&self, task: &Task, heard: &Heard, current: Version) -> Answer {
        let (voice, now) = (self.0.voice(task), &current.snapshot);
        let number = asked_version(heard, &current).unwrap_or(current.number - 1);
        let Some(before) = self.version(task, Some(number)).await? else {
            return Ok(Outcome::done(voice.say("plan.no_version", json!({}))?));
        };
        Ok(Outcome::done(lines([
            voice.say(
                "plan.compared",
                json!({ "old": before.number, "new": current.number }),
            )?,
            voice.changes(&before.snapshot, now)?,
            voice.price_change(&before.snapshot, now)?,
        ])))
    }

    pub(super) async fn undo(&self, task: &Task, heard: &Heard, current: Version) -> Answer {
        let voice = self.0.voice(task);
        let redone = Some(current.number - 1).filter(|_| heard.detail == "redo");
        let asked = asked_version(heard, &current).or(redone);
        let wanted = asked.or(current.parent).unwrap_or(0);
        let Some(target) = self.version(task, Some(wanted)).await? else {
            return Ok(Outcome::done(voice.say("plan.no_version", json!({}))?));
        };
        // After an undo, the next one goes further back.
        let parent = if asked.is_some() {
            Some(current.number)
        } else {
            target.parent
        };
        let restored = Version {
            number: current.number + 1,
            parent,
            ..target
        };
        if !self.save(task, &restored).await? {
            return Ok(Outcome::done(voice.say("plan.stale", json!({}))?));
        }
        let (before, after) = (&current.snapshot, &restored.snapshot);
        let title = voice.say(
            "plan.restored",
            json!({ "from": wanted, "version": restored.number }),
        )?;
        if restored.trip != current.trip {
            return voice.plan(&restored, vec![title]);
        }
        voice.priced(lines([title, voice.changes(before, after)?]), after)
    }
}

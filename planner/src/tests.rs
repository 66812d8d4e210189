//! Seeded requests against the sample guide, with the limits checked here anew.

use itinerary::{
    Activity, Brief, Change, Costs, Guide, Kind, Pace, Plan, Target, Taste, Tier, Trouble, compose,
    economise, rescue, review,
};
use jiff::{ToSpan, civil::date};
use money::{Currency, Money};
use rand::{RngExt, SeedableRng, rngs::SmallRng, seq::IndexedRandom};

const REQUESTS: usize = 1000;

fn brief(guide: &Guide, random: &mut SmallRng) -> Brief {
    let tastes = [
        Taste::History,
        Taste::Temples,
        Taste::Museums,
        Taste::Nature,
        Taste::Food,
        Taste::Shopping,
        Taste::Rides,
    ];
    let pace = *[Pace::Slow, Pace::Normal, Pace::Packed]
        .choose(random)
        .unwrap();
    let tier = *[Tier::Economy, Tier::Standard, Tier::Comfort]
        .choose(random)
        .unwrap();
    let mut some = |most: usize, of: Vec<String>| {
        let count = random.random_range(0..=most);
        (0..count)
            .map(|_| of.choose(random).unwrap().clone())
            .collect::<Vec<_>>()
    };
    let cities: Vec<_> = guide.cities.iter().map(|city| city.id.clone()).collect();
    let sights: Vec<_> = guide
        .places
        .iter()
        .filter(|place| place.kind == Kind::Sight)
        .map(|place| place.id.clone())
        .collect();
    let (named, must, avoid) = (
        some(4, cities.clone()),
        some(2, sights.clone()),
        some(3, sights),
    );
    Brief {
        region: if named.is_empty() {
            cities[1..].to_vec()
        } else {
            Vec::new()
        },
        cities: named,
        stays: Default::default(),
        start: date(2027, 1, 1) + random.random_range(0..365).days(),
        days: random.random_range(1..=12),
        party: random.random_range(1..=5),
        budget: Some(Money::new(
            random.random_range(2..60) * 100_000,
            Currency::CNY,
        )),
        currency: Currency::CNY,
        flights: true,
        lodging: tier,
        dining: tier,
        pace,
        max_sights: pace.max_sights(),
        likes: vec![*tastes.choose(random).unwrap()],
        dislikes: tastes.choose(random).copied().into_iter().collect(),
        must,
        avoid,
    }
}

fn assert_within_limits(guide: &Guide, plan: &Plan) {
    assert_eq!(plan.days.len(), usize::from(plan.brief.days));
    let mut seen = Vec::new();
    for (index, day) in plan.days.iter().enumerate() {
        let (mut at, mut now, mut transit, mut meals) = (&day.from, day.start, 0, 0);
        assert!(index == 0 || plan.days[index - 1].hotel == day.from);
        for stop in &day.stops {
            let to = stop.sight().unwrap_or(if stop.activity == Activity::Hotel {
                &day.hotel
            } else {
                at
            });
            let minutes = guide.leg(at, to).unwrap().minutes;
            assert!(
                now + minutes <= stop.start && stop.start <= stop.end,
                "{day:#?}"
            );
            transit += if at.kind == Kind::Hotel && to.kind == Kind::Hotel {
                0
            } else {
                minutes
            };
            if let Some(place) = stop.sight() {
                assert!(
                    place.opens <= stop.start
                        && stop.end <= place.closes
                        && stop.end - stop.start >= place.minutes
                );
                assert!(
                    !place
                        .closed_weekdays
                        .contains(&day.date.weekday().to_monday_one_offset())
                );
                assert!(!seen.contains(&&place.id));
                seen.push(&place.id);
            }
            meals += usize::from(
                stop.with_lunch
                    || matches!(stop.activity, Activity::Lunch(_) | Activity::Dinner(_)),
            );
            (at, now) = (to, stop.end);
        }
        assert!(
            *at == day.hotel && now - day.start <= 600 && transit * 10 <= (now - day.start) * 3,
            "{day:#?}"
        );
        assert_eq!(meals, if day.start > 14 * 60 { 1 } else { 2 });
        assert!(day.sights().count() <= plan.brief.max_sights.into());
    }
    assert_eq!(review(guide, plan), []);
}

#[test]
fn no_plan_change_or_rescue_breaks_a_hard_limit() {
    let (guide, mut random) = (crate::guide::sample(), SmallRng::seed_from_u64(1));
    let (mut days, mut sights, mut derived) = (0, 0, 0);
    for _ in 0..REQUESTS {
        let brief = brief(&guide, &mut random);
        let (plan, left_out) =
            compose(&guide, &brief).unwrap_or_else(|| panic!("no plan for {brief:?}"));
        assert_within_limits(&guide, &plan);
        assert!(!left_out.is_empty() || brief.must.iter().all(|id| plan.day_of(id).is_some()));
        days += plan.days.len();
        sights += plan.days.iter().flat_map(|day| day.sights()).count();

        let [day, other] = [(); 2].map(|()| random.random_range(0..plan.days.len()));
        let place = guide.places.choose(&mut random).unwrap();
        let own = plan.days[day].sights().next().unwrap_or(place).id.clone();
        let change = match random.random_range(0..7) {
            0 => Change::Add(Target::Place(place.id.clone()), Some(day)),
            1 => Change::Add(Target::City(place.city.clone()), Some(day)),
            2 => Change::Replace(Target::Place(own.clone()), Target::Any, None),
            3 => Change::SwapDays(day, other),
            4 => Change::StartAt(day, random.random_range(7 * 60..16 * 60)),
            5 => Change::EndBy(day, random.random_range(10 * 60..18 * 60)),
            _ => Change::Remove(Target::Afternoon, Some(day)),
        };
        let changed = plan.changed(&guide, &change).ok();
        if let (Some(changed), Change::Add(Target::City(_), _) | Change::Remove(..)) =
            (&changed, &change)
        {
            assert!(
                (0..plan.days.len())
                    .all(|index| index == day || plan.days[index] == changed.days[index])
            );
        }
        let troubles = [
            Trouble::Delay(day, random.random_range(10..700)),
            Trouble::Closure(own),
            Trouble::Weather(day),
            Trouble::Hotel(day),
        ];
        let options = rescue(&guide, &plan, troubles.choose(&mut random).unwrap());
        let cheaper = economise(&guide, &plan, 300);
        let cost = |plan: &Plan| Costs::of(&guide, plan).unwrap().essentials();
        assert!(cheaper.iter().all(|cheaper| cost(cheaper) < cost(&plan)));
        for plan in changed.iter().chain(&options).chain(&cheaper) {
            assert_within_limits(&guide, plan);
            derived += 1;
        }
    }
    println!(
        "{REQUESTS} plans of {days} days and {sights} sights, and {derived} plans derived from them: no limit broken"
    );
    assert!(sights > 2 * days && derived > REQUESTS);
}

#[test]
fn the_review_finds_a_new_closure_and_repairs_that_day_alone() {
    let mut guide = crate::guide::sample();
    let brief = Brief {
        days: 4,
        ..brief(&guide, &mut SmallRng::seed_from_u64(2))
    };
    let (before, _) = compose(&guide, &brief).unwrap();
    let (index, shut) = before
        .days
        .iter()
        .enumerate()
        .find_map(|(index, day)| Some((index, &day.sights().next()?.id)))
        .unwrap();
    let place = guide
        .places
        .iter_mut()
        .find(|place| place.id == *shut)
        .unwrap();
    std::sync::Arc::make_mut(place)
        .closed_dates
        .push(before.days[index].date);
    let mut after = before.clone();
    assert!(itinerary::repair(&guide, &mut after));
    assert_eq!(after.day_of(shut), None);
    assert_eq!(itinerary::difference(&before, &after).len(), 1);
}

/// Four days in Tokyo.
fn tokyo(guide: &Guide) -> Plan {
    let brief = Brief {
        cities: vec!["tokyo".into()],
        days: 4,
        pace: Pace::Normal,
        max_sights: 4,
        likes: Vec::new(),
        dislikes: Vec::new(),
        region: Vec::new(),
        must: Vec::new(),
        ..brief(guide, &mut SmallRng::seed_from_u64(3))
    };
    compose(guide, &brief).unwrap().0
}

#[test]
fn other_terms_keep_the_days_that_they_do_not_touch() {
    let guide = crate::guide::sample();
    let plan = tokyo(&guide);
    let under = |brief: Brief| plan.rebriefed(&guide, &brief).unwrap();
    let shorter = under(Brief {
        days: 3,
        ..plan.brief.clone()
    });
    assert_eq!(shorter.days, plan.days[..3]);
    let longer = shorter.rebriefed(&guide, &plan.brief).unwrap();
    assert_eq!(longer.days[..3], plan.days[..3]);
    assert_within_limits(&guide, &longer);

    let has_temples = |day: &itinerary::Day| {
        day.sights()
            .any(|place| place.tastes.contains(&Taste::Temples))
    };
    let secular = under(Brief {
        dislikes: vec![Taste::Temples],
        ..plan.brief.clone()
    });
    assert!(plan.days.iter().any(has_temples));
    for (old, new) in plan.days.iter().zip(&secular.days) {
        assert!(!has_temples(new) && (has_temples(old) || old == new));
    }
}

#[test]
fn a_sight_that_moves_leaves_its_day_to_those_it_displaces() {
    let guide = crate::guide::sample();
    let to = |plan: &Plan, day| {
        let change = Change::Add(Target::Place("tokyo/tokyodisneyland".into()), Some(day));
        plan.changed(&guide, &change)
            .unwrap_or_else(|_| plan.clone())
    };
    let before = to(&tokyo(&guide), 0);
    let after = to(&before, 1);
    assert!(after.days[0].sights().next().is_some());
    assert!(
        after.days[0]
            .sights()
            .all(|place| before.day_of(&place.id).is_some_and(|day| day < 2))
    );
    assert_eq!(after.day_of("tokyo/tokyodisneyland"), Some(1));
}

#[test]
fn the_flows_name_the_agents() {
    let mut named = crate::AGENTS[1..].to_vec();
    named.sort_unstable();
    assert_eq!(
        Vec::from_iter(crate::front::application().unwrap().agents()),
        named
    );
}

//! The address of another record: "my default", "where the kettle went", "the one in Ohio".

use shop::Address;
use text::pattern;

use super::{Purchases, describing::without_padding};
use crate::{Candidate, names_something, resolve};

const SAVED: [&str; 9] = [
    "default", "saved", "account", "profile", "home", "usual", "默认", "常用", "账户",
];
/// Addresses hold the code, and people say the name.
const STATES: &str = "AL Alabama,AK Alaska,AZ Arizona,AR Arkansas,CA California,CO Colorado,CT Connecticut,\
    DE Delaware,DC Washington DC,FL Florida,GA Georgia,HI Hawaii,ID Idaho,IL Illinois,IN Indiana,IA Iowa,KS Kansas,\
    KY Kentucky,LA Louisiana,ME Maine,MD Maryland,MA Massachusetts,MI Michigan,MN Minnesota,MS Mississippi,\
    MO Missouri,MT Montana,NE Nebraska,NV Nevada,NH New Hampshire,NJ New Jersey,NM New Mexico,NY New York NYC,\
    NC North Carolina,ND North Dakota,OH Ohio,OK Oklahoma,OR Oregon,PA Pennsylvania,RI Rhode Island,\
    SC South Carolina,SD South Dakota,TN Tennessee,TX Texas,UT Utah,VT Vermont,VA Virginia,WA Washington,\
    WV West Virginia,WI Wisconsin,WY Wyoming";

pub(super) fn place_names(address: &Address) -> impl Iterator<Item = String> {
    let mut states = STATES.split(',').filter_map(|state| state.split_once(' '));
    let state = states.find(|(code, _)| code.eq_ignore_ascii_case(&address.region));
    let Address {
        recipient,
        line1,
        city,
        region,
        postcode,
        country,
        ..
    } = address;
    let parts = [recipient, line1, city, region, postcode, country].map(String::clone);
    parts.into_iter().chain(state.map(|(_, name)| name.into()))
}

impl<'a> Purchases<'a> {
    /// The distinct addresses that `words` may mean. `current` is among them only if no other is.
    pub fn addresses(
        &self,
        words: &str,
        saved: Option<&'a Address>,
        current: &Address,
    ) -> Vec<&'a Address> {
        let lines = self.lines();
        let plain = without_padding(words);
        let plain = pattern!(r"\b(?:an)?other\b|另外?一?|其[他它]|别的").replace(&plain, " ");
        let names_saved = |traits: Vec<String>| {
            let saved = Candidate {
                traits,
                ..Candidate::default()
            };
            names_something(&plain) && !resolve(&plain, &[saved]).loosely().found().is_empty()
        };
        let mut found: Vec<&Address> = match self.orders.iter().find(|order| order.id == words) {
            Some(order) => vec![&order.sale.address],
            None if names_saved(SAVED.map(String::from).into()) => Vec::from_iter(saved),
            None => {
                // "My last order" is not the one that is being changed.
                let mut others = lines;
                others.retain(|found| found.order.id != self.in_hand);
                let named = self.by_any_words(&others, &plain, &[]).into_iter();
                let saved = saved.filter(|saved| names_saved(place_names(saved).collect()));
                named
                    .map(|it| &it.order.sale.address)
                    .chain(saved)
                    .collect()
            }
        };
        let place = |address: &Address| address.to_string();
        found.retain(|address| !address.line1.is_empty());
        if found.iter().any(|it| place(it) != place(current)) {
            found.retain(|it| place(it) != place(current));
        }
        let mut seen = std::collections::BTreeSet::new();
        found.retain(|address| seen.insert(place(address)));
        found
    }
}

//! What a message's parts do to the address that stands.

use shop::Address;
use text::is_han;

use super::{AddressWords, chinese, units};

impl AddressWords {
    /// A street with its town replaces the place. Anything less edits it.
    pub fn applied_to(&self, old: &Address) -> Address {
        let given = &self.given;
        let mut new = if given.line1.is_empty() {
            old.clone()
        } else if let Some(same) = on_the_same_street(old, given) {
            same
        } else {
            elsewhere(old, given)
        };
        for (field, given) in [
            (&mut new.recipient, &given.recipient),
            (&mut new.phone, &given.phone),
            (&mut new.postcode, &given.postcode),
        ] {
            if !given.is_empty() {
                field.clone_from(given);
            }
        }
        // Of two flats, the one that already stands is the one being corrected, so the other goes in last.
        let mut units: Vec<_> = self.units.iter().collect();
        units.sort_by_key(|unit| !unit.is_in(old));
        units.iter().for_each(|unit| unit.put_in(&mut new));
        new
    }

    /// Completes a street that came without its town.
    pub fn town_of(&self, street: &Address) -> Address {
        let mut town = self.given.clone();
        // A Chinese answer may go on to the district.
        if street.line1.starts_with(&town.line1) {
            town.line1.clear();
        }
        // Typed with no comma, the street may have run on into the town.
        let name = format!(" {}", town.city.to_ascii_lowercase());
        let end = street
            .line1
            .to_ascii_lowercase()
            .rfind(&name)
            .filter(|at| street.line1[..*at].contains(' '));
        let (line1, rest) = street.line1.split_at(end.unwrap_or(street.line1.len()));
        if town.region.is_empty() {
            town.region = rest.get(name.len()..).unwrap_or_default().trim().into();
        }
        Address {
            recipient: street.recipient.clone(),
            phone: street.phone.clone(),
            line1: town.line1.clone() + line1,
            line2: street.line2.clone(),
            postcode: [&town.postcode, &street.postcode]
                .into_iter()
                .find(|code| !code.is_empty())
                .cloned()
                .unwrap_or_default(),
            ..town
        }
    }
}

/// Another number in the old street, given without the town.
fn on_the_same_street(old: &Address, given: &Address) -> Option<Address> {
    if !given.city.is_empty() {
        return None;
    }
    let is_digit = |c: char| c.is_ascii_digit();
    let mut new = old.clone();
    if given.line1.contains(is_han) {
        let (name, numbers) = given.line1.split_at(given.line1.find(is_digit)?);
        let start = old.line1.find(name).filter(|_| !name.is_empty())?;
        match &units::chinese(numbers)[..] {
            [house]
                if units::end_of_last(numbers) == Some(numbers.len())
                    && numbers.ends_with('号') =>
            {
                house.put_in(&mut new)
            }
            _ => new.line1.replace_range(start.., &given.line1),
        }
    } else {
        let name = |line: &str| Some(line.split_once(' ')?.1.to_lowercase());
        let name = name(&given.line1).filter(|new| Some(new) == name(&old.line1).as_ref());
        new.line1 = name.map(|_| given.line1.clone())?;
    }
    Some(new)
}

/// A new place for the same recipient.
fn elsewhere(old: &Address, given: &Address) -> Address {
    let mut new = Address {
        recipient: old.recipient.clone(),
        phone: old.phone.clone(),
        ..given.clone()
    };
    let is_same_city = !new.city.is_empty() && new.city.eq_ignore_ascii_case(&old.city);
    if is_same_city && new.region.is_empty() {
        new.region.clone_from(&old.region);
    }
    let is_alike = |old: &str, new: &str| {
        let shape = |code: &str| (code.contains(char::is_alphabetic), code.len() > 4);
        !old.is_empty() && !new.is_empty() && shape(old) == shape(new)
    };
    let is_same_country = is_same_city
        || old.line1.contains(is_han) && new.line1.contains(is_han)
        || is_alike(&old.postcode, &new.postcode)
            && (new.region.is_empty() || old.region.len() == new.region.len());
    if is_same_country && new.country.is_empty() {
        new.country.clone_from(&old.country);
    }
    new
}

/// An address that was imported or stored in one line, in its fields, if that loses none of it.
pub fn in_fields(address: &Address) -> Address {
    if !address.city.is_empty() {
        return address.clone();
    }
    let line = address.to_string();
    if line.contains(is_han) {
        let Address {
            region,
            city,
            line1,
            ..
        } = chinese::split(&line);
        let line2 = String::new();
        return Address {
            region,
            city,
            line1,
            line2,
            ..address.clone()
        };
    }
    let words = AddressWords::read_as(&line, true);
    let is_whole =
        words.unplaced.is_empty() && words.remark.is_empty() && !words.given.city.is_empty();
    if is_whole {
        words.applied_to(address)
    } else {
        address.clone()
    }
}

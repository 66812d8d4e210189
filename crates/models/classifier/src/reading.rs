//! What the classifier makes of one text.

use std::sync::Arc;

use crate::matrix::best;

#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    pub(crate) heads: Vec<Distribution>,
    pub(crate) sure_above: f32,
    /// The sentence vector, when the encoder ran. Pass it on, so that nothing encodes again.
    pub vector: Option<Vec<f32>>,
}

impl Reading {
    /// The head whose labels came at `index` in each example.
    pub fn head(&self, index: usize) -> &Distribution {
        &self.heads[index]
    }

    pub fn head_mut(&mut self, index: usize) -> &mut Distribution {
        &mut self.heads[index]
    }

    /// Whether the first head's top label is so likely that the encoder would seldom change it.
    pub fn is_sure(&self) -> bool {
        self.heads[0].top().1 > self.sure_above
    }
}

/// Calibrated probabilities for one head's labels.
#[derive(Clone, Debug, PartialEq)]
pub struct Distribution {
    pub(crate) labels: Arc<[String]>,
    pub(crate) probabilities: Vec<f32>,
}

impl Distribution {
    pub fn iter(&self) -> impl Iterator<Item = (&str, f32)> {
        self.labels
            .iter()
            .map(String::as_str)
            .zip(self.probabilities.iter().copied())
    }

    pub fn top(&self) -> (&str, f32) {
        let index = best(&self.probabilities);
        (&self.labels[index], self.probabilities[index])
    }

    /// Every label, likeliest first.
    pub fn ranked(&self) -> Vec<(&str, f32)> {
        likeliest_first(self.iter().collect())
    }

    pub fn probability(&self, label: &str) -> f32 {
        self.sum(|other| other == label)
    }

    pub fn sum(&self, mut wanted: impl FnMut(&str) -> bool) -> f32 {
        self.iter()
            .filter(|(label, _)| wanted(label))
            .map(|(_, probability)| probability)
            .sum()
    }

    /// Labels of the form `group/detail` summed by group, likeliest first.
    pub fn groups(&self) -> Vec<(&str, f32)> {
        let mut groups: Vec<(&str, f32)> = Vec::new();
        for (label, probability) in self.iter() {
            let group = label.split_once('/').map_or(label, |(group, _)| group);
            match groups.iter_mut().rfind(|(known, _)| *known == group) {
                Some((_, sum)) => *sum += probability,
                None => groups.push((group, probability)),
            }
        }
        likeliest_first(groups)
    }

    /// Applies evidence from outside the text: `odds` says how many times likelier than usual
    /// each label is now. Evidence that rules out every label is ignored.
    pub fn weigh(&mut self, mut odds: impl FnMut(&str) -> f32) {
        let weighed: Vec<f32> = self
            .iter()
            .map(|(label, p)| p * odds(label).max(0.0))
            .collect();
        let total: f32 = weighed.iter().sum();
        if total.is_normal() {
            self.probabilities = weighed.into_iter().map(|value| value / total).collect();
        }
    }
}

fn likeliest_first(mut entries: Vec<(&str, f32)>) -> Vec<(&str, f32)> {
    entries.sort_by(|a, b| b.1.total_cmp(&a.1));
    entries
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_and_context_can_overturn_the_top_label() {
        let labels = ["cart/add", "cart/view", "pay"].map(String::from).into();
        let mut distribution = Distribution {
            labels,
            probabilities: vec![0.375, 0.1875, 0.4375],
        };
        assert_eq!(distribution.top().0, "pay");
        assert_eq!(distribution.groups(), [("cart", 0.5625), ("pay", 0.4375)]);

        distribution.weigh(|_| 0.0);
        distribution.weigh(|label| if label == "cart/view" { 5.0 } else { 1.0 });
        assert_eq!(distribution.ranked()[0].0, "cart/view");
        assert!((distribution.sum(|_| true) - 1.0).abs() < 1e-6);
    }
}

//! A row of a guide's table, by column, whatever the header calls each.

use std::collections::BTreeMap;

use text::phrases::listed;

/// Each column's names. The first is the one that the code uses.
const COLUMNS: [&str; 24] = [
    "kind|type|类型|类别",
    "name|nameen|englishname|place|title|名称|名字|景点|景点名称|地点|英文名|英文名称",
    "namezh|chinesename|中文名|中文名称",
    "aliases|alias|alsoknownas|别名",
    "city|town|城市|所在城市",
    "region|country|国家|地区",
    "latitude|lat|纬度",
    "longitude|lon|lng|long|经度",
    "minutes|duration|visitminutes|visittime|时长|游览时长|游玩时长|建议时长|分钟",
    "price|ticket|ticketprice|cost|fee|fare|价格|门票|票价|门票价格",
    "currency|币种|货币",
    "hours|openinghours|open|开放时间|营业时间",
    "closed|closeddays|closedon|闭馆日|休息日|闭馆",
    "tags|tastes|category|categories|标签|分类",
    "rating|score|评分",
    "bestmonths|最佳月份",
    "days|建议天数|天数",
    "meal|餐费",
    "ride|车费",
    "flight|机票",
    "from|出发|起点",
    "to|到达|终点",
    "mode|交通方式",
    "perusd",
];

pub struct Row(BTreeMap<&'static str, String>);

/// A unit in brackets, case, spaces and underscores do not count.
pub fn column(header: &str) -> Option<&'static str> {
    let header = text::normalize(header);
    let name: String = header
        .chars()
        .take_while(|c| *c != '(')
        .filter(|c| c.is_alphanumeric())
        .collect();
    let mut known = COLUMNS.into_iter();
    listed(known.find(|names| listed(names).any(|known| known == name))?).next()
}

impl Row {
    /// From headers and their cells. Of two columns with one meaning, a second name is the other language's.
    pub fn new<'a>(cells: impl IntoIterator<Item = (&'a str, String)>) -> Self {
        let mut row = BTreeMap::new();
        for (header, cell) in cells
            .into_iter()
            .filter(|(_, cell)| !cell.trim().is_empty())
        {
            if let Some(column) = column(header) {
                let column = if column == "name" && row.contains_key(column) {
                    "namezh"
                } else {
                    column
                };
                row.entry(column)
                    .or_insert_with(|| cell.split_whitespace().collect::<Vec<_>>().join(" "));
            }
        }
        Self(row)
    }

    pub fn get(&self, column: &str) -> Option<&str> {
        self.0.get(column).map(String::as_str)
    }

    /// The cell as `parse` reads it once normalised. A cell that it cannot read is a fault, and an empty one is not.
    pub fn read<T>(
        &self,
        column: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>, String> {
        let read = |cell: &str| {
            parse(&text::normalize(cell)).ok_or_else(|| format!("cannot read {column} {cell:?}"))
        };
        self.get(column).map(read).transpose()
    }

    pub fn list(&self, column: &str) -> Vec<String> {
        let items = self
            .get(column)
            .unwrap_or_default()
            .split(['|', ';', ',', '，', '；', '、']);
        items
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .map(String::from)
            .collect()
    }
}

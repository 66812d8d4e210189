use super::*;

/// Recipient, phone, street, second line, city, region, postcode and country.
fn fields(address: &Address) -> String {
    let parts = address.clone().fields().map(|(_, part)| part.clone());
    parts.join("|").trim_end_matches('|').into()
}

fn address(fields: &str) -> Address {
    let mut address = Address::default();
    for ((_, field), value) in address.fields().into_iter().zip(fields.split('|')) {
        *field = value.into();
    }
    address
}

const LEEDS: &str = "Ann Lee|0113|9 High Street|Flat 2|Leeds||LS1 4AB|GB";
const HANGZHOU: &str = "林晓|138|西湖区云栖路 18 号 2 幢 301 室||杭州市|浙江省";

fn check(old: &str, cases: &str) {
    let wrong = cases.trim().lines().filter_map(|case| {
        let (text, expected) = case.trim().split_once(" =>").unwrap();
        let words = AddressWords::read(text);
        let mut got = fields(&words.applied_to(&address(old)));
        words
            .unplaced
            .iter()
            .for_each(|unsure| got += &format!(" ?{unsure}"));
        if !words.remark.is_empty() {
            got += &format!(" ~{}", words.remark);
        }
        let got = if words.is_partial {
            "partial"
        } else {
            got.trim()
        };
        (got != expected.trim()).then(|| format!("{text} => {got}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn each_part_lands_in_its_field() {
    check(
        "",
        "I'd like to send the bag to 12 Mill Lane, New York, NY 10001 instead => ||12 Mill Lane||New York|NY|10001
        Ann Lee, +44 7700 900123, Flat 2, 9 High Street, Leeds => Ann Lee|+447700900123|9 High Street|Flat 2|Leeds
        send order 1001 to Tom Hill at 4 Park Hill Road, St. Albans, AL1 3JQ, UK => Tom Hill||4 Park Hill Road||St. Albans||AL1 3JQ|UK
        Tom Hill 12 Mill Lane Leeds LS1 4AB => Tom Hill||12 Mill Lane||Leeds||LS1 4AB
        12 Mill Lane, Leeds, LS1 4AB, Tom Hill => Tom Hill||12 Mill Lane||Leeds||LS1 4AB
        PO Box 123, Austin TX 78701 => ||PO Box 123||Austin|TX|78701
        1234 n. main st apt 4b springfield il 62704 => ||1234 n. main st|apt 4b|springfield|il|62704
        to 1 Broadway, New York please => ||1 Broadway||New York
        Hauptstraße 5, 10115 Berlin, Germany => ||Hauptstraße 5||Berlin||10115|Germany
        Rose Cottage, Mill Lane, Leeds LS1 4AB => ||Rose Cottage|Mill Lane|Leeds||LS1 4AB
        55 W 25th St #12F New York NY 10010 => ||55 W 25th St|#12F|New York|NY|10010
        not 12 Mill Lane, its 40 Canal Street, Leeds LS2 7EE => ||40 Canal Street||Leeds||LS2 7EE
        from 12 Mill Lane to 3 Ash Grove, Hull HU5 1LT => ||3 Ash Grove||Hull||HU5 1LT
        Flat 2/1, 30 Byres Road, Glasgow G11 5JY => ||30 Byres Road|Flat 2/1|Glasgow||G11 5JY
        27 Deansgate Manchester M3 4EN => ||27 Deansgate||Manchester||M3 4EN
        450 Broadway New York NY 10013 => ||450 Broadway New York NY||||10013
        12 rue de la Paix 75002 Paris => ||12 rue de la Paix||Paris||75002
        Hauptstr. 5 10115 Berlin => ||Hauptstr. 5||Berlin||10115
        Keizersgracht 123-II, 1015 CJ Amsterdam => ||Keizersgracht 123-II||Amsterdam||1015 CJ
        8 Baggot Street, Dublin D04 V2X9 => ||8 Baggot Street||Dublin||D04 V2X9
        Unit 4, Riverside Business Park, Reading RG1 8DB => ||Riverside Business Park|Unit 4|Reading||RG1 8DB
        收货人: 刘洋 手机号码: 15800002222 所在地区: 江苏省南京市玄武区 详细地址: 中山路18号2栋301 => 刘洋|15800002222|玄武区中山路18号2栋301||南京市|江苏省
        香港九龙尖沙咀弥敦道100号12楼B室 => ||九龙尖沙咀弥敦道100号12楼B室||香港
        change the recipient of order 1005 to Al Chen => Al Chen
        地址改成 12 Mill Lane, Leeds 谢谢 => ||12 Mill Lane||Leeds
        背包的地址帮我改成上海市浦东新区世纪大道100号吧 => ||浦东新区世纪大道100号||上海市
        李四 139 1234 5678 广东省 深圳市 南山区科技园 8 栋 => 李四|13912345678|南山区科技园8栋||深圳市|广东省
        寄到北京朝阳区建国路88号，收件人王芳，电话13700001111 => 王芳|13700001111|朝阳区建国路88号||北京
        王芳浙江杭州西湖区文三路5号 => 王芳||西湖区文三路5号||杭州|浙江
        成都市天府大道1号欧阳明收 => 欧阳明||天府大道1号||成都市
        南京西路1266号 => ||南京西路1266号
        订单FW10002345的手机号换成13700001111 => |13700001111
        收件人换成我姐 周敏 => 周敏
        收件人换成我姐 =>
        change the recipient to Tom Hill => Tom Hill
        I need to change my address =>
        change the speaker to 20 hours =>",
    );
}

#[test]
fn talk_stays_out_and_doubtful_words_are_kept_to_ask_about() {
    check(
        "",
        "12 Mill Lane, Leeds. Leave it with the neighbour if nobody is home => ||12 Mill Lane||Leeds ~Leave it with the neighbour if nobody is home
        12 Mill Lane, Leeds and ring twice => ||12 Mill Lane||Leeds ~and ring twice
        12 Mill Lane, Leeds, Tom Hill => ||12 Mill Lane||Leeds ?Tom Hill
        send it to tom hill, 12 mill lane, leeds => ||12 mill lane||leeds ?tom hill
        上海市世纪大道100号，没人就放门卫 => ||世纪大道100号||上海市 ~没人就放门卫
        上海市世纪大道100号金茂府 => ||世纪大道100号||上海市 ?金茂府
        东莞市振安路8号欧阳娜娜13600001111 => |13600001111|振安路8号||东莞市 ?欧阳娜娜
        万科城3期8号楼1单元201室 => partial
        改到上海市 => partial
        send it to Mill Lane, Leeds, LS1 4AB => partial
        room 502, Grand Hotel => partial",
    );
}

#[test]
fn a_fragment_edits_and_a_new_street_keeps_nothing_of_the_old() {
    check(
        LEEDS,
        "room 502 => Ann Lee|0113|9 High Street|Flat 2, room 502|Leeds||LS1 4AB|GB
        sorry, the flat number is 7 => Ann Lee|0113|9 High Street|Flat 7|Leeds||LS1 4AB|GB
        it's 11 High Street => Ann Lee|0113|11 High Street|Flat 2|Leeds||LS1 4AB|GB
        the postcode should be ls2 7hy => Ann Lee|0113|9 High Street|Flat 2|Leeds||LS2 7HY|GB
        5 Oak Road => Ann Lee|0113|5 Oak Road
        5 Oak Road, York YO1 7HH => Ann Lee|0113|5 Oak Road||York||YO1 7HH|GB
        5 Oak Road, Austin TX 78701 => Ann Lee|0113|5 Oak Road||Austin|TX|78701",
    );
    check(
        HANGZHOU,
        "改成502室 => 林晓|138|西湖区云栖路 18 号 2 幢 502 室||杭州市|浙江省
        room 502 => 林晓|138|西湖区云栖路 18 号 2 幢 502 室||杭州市|浙江省
        不对，是云栖路20号 => 林晓|138|西湖区云栖路 20 号 2 幢 301 室||杭州市|浙江省
        3栋402 => 林晓|138|西湖区云栖路 18 号 3 幢 402 室||杭州市|浙江省
        文三路100号 => 林晓|138|文三路100号
        江苏省南京市中山路1号 => 林晓|138|中山路1号||南京市|江苏省",
    );
}

#[test]
fn a_bare_number_corrects_only_the_one_that_it_can_mean() {
    let corrected = |old, text| renumbered(&address(old), text).map(|new| new.to_string());
    assert_eq!(
        corrected(HANGZHOU, "手滑 是302").unwrap(),
        "浙江省杭州市西湖区云栖路 18 号 2 幢 302 室"
    );
    assert!(
        corrected(LEEDS, "no wait, 15 not 9")
            .unwrap()
            .starts_with("15 High Street, Flat 2")
    );
    assert_eq!(corrected(LEEDS, "sorry, 7"), None);
    assert_eq!(corrected(HANGZHOU, "我要买100个那种带盖子的杯子"), None);
}

#[test]
fn an_address_in_one_line_is_put_in_fields_and_reads_the_same() {
    for line in [
        "12 Mill Lane, Leeds, LS1 4AB",
        "广东省深圳市南山区科技园8栋",
        "behind the old mill",
    ] {
        let split = in_fields(&address(&format!("||{line}")));
        assert_eq!(split.to_string(), line);
        assert_eq!(split.city.is_empty(), line.starts_with("behind"));
    }
}

#[test]
fn a_town_that_the_street_ran_into_is_taken_off_it() {
    let street = address("||450 Broadway New York NY||||10013");
    let whole = AddressWords::read_town("new york").town_of(&street);
    assert_eq!(fields(&whole), "||450 Broadway||new york|NY|10013");
}

#[test]
fn a_number_that_found_no_place_is_noticed() {
    let old = address(LEEDS);
    let is_whole = |text| {
        let words = AddressWords::read(text);
        words.is_all_in(text, &words.applied_to(&old), &old, "#1005")
    };
    assert!(is_whole("order 1005 goes to flat 7, not flat 2"));
    assert!(!is_whole("postcode is BA2 2BB and its 19 not 9"));
}

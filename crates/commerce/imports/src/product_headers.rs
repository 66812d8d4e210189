//! The English and Chinese headers of product files.

use crate::columns::{Field, KnownHeaders, Names, PRICES};

pub static PRODUCTS: KnownHeaders = KnownHeaders {
    names: &[Names {
        affixes: LANGUAGES,
        fields: NAMES,
    }],
    prices: &PRICES,
    needs: "a Title (商品名称) and a Price (价格) column",
    is_header: |columns| columns.has(Field::Title) && columns.has_any(&PRICES),
};

const NAMES: &[(Field, &str)] = &[
    (
        Field::Id,
        "id productid itemid productcode spu spuid 编号 商品编号 商品id 产品编号 产品id 款号",
    ),
    (Field::Handle, "handle urlhandle"),
    (
        Field::Sku,
        "sku variantsku variantid skuid skucode code itemcode itemnumber stockcode 货号 sku编码 sku编号 商品编码 商家编码 编码 规格编号",
    ),
    (
        Field::Title,
        "title name productname producttitle product item itemname 名称 商品名称 商品名 商品 品名 标题 商品标题 产品名称 产品名 宝贝标题",
    ),
    (Field::Brand, "brand vendor manufacturer brands 品牌"),
    (
        Field::Category,
        "category categories productcategory 分类 类目 类别 品类 商品分类 商品类目",
    ),
    (Field::Type, "type producttype 类型"),
    (
        Field::Description,
        "description body bodyhtml productdescription details 描述 商品描述 详情 商品详情 介绍 商品介绍 说明",
    ),
    (
        Field::Summary,
        "shortdescription summary 简介 简短描述 卖点",
    ),
    (Field::Keywords, "keywords 关键词 关键字 别名"),
    (Field::Tags, "tags 标签"),
    (
        Field::Price,
        "price variantprice unitprice sellingprice retailprice medianunitprice averageprice 价格 售价 单价 销售价 零售价 现价 商品价格 一口价",
    ),
    (
        Field::RegularPrice,
        "regularprice listprice originalprice 常规售价 原价",
    ),
    (Field::SalePrice, "saleprice 促销价 促销价格"),
    (Field::Currency, "currency 币种 货币"),
    (
        Field::Stock,
        "stock quantity qty inventory stockquantity stockqty inventoryquantity variantinventoryqty variantinventoryquantity onhand 库存 库存数量 库存量 数量",
    ),
    (Field::InStock, "instock available 有货 是否有货"),
    (Field::Sold, "sold unitssold sales 销量 已售"),
    (
        Field::Published,
        "published publishedononlinestore status active 状态 上架 是否上架 已发布",
    ),
    (Field::Parent, "parent 父级"),
    (
        Field::Option,
        "color colour size option variant style flavor flavour 颜色 颜色分类 尺码 规格 款式 口味",
    ),
];
const LANGUAGES: &[&str] = &["zh", "en", "cn", "chinese", "english", "中文", "英文"];

//! The English and Chinese headers of files of customers, orders and shipments.

use crate::columns::{
    Columns,
    Field::{self, *},
    KnownHeaders, Names,
};

const AMOUNTS: &[Field] = &[
    Price,
    LineTotal,
    Amount,
    Total,
    Shipping,
    Discount,
    LineDiscount,
    Tax,
    Refunded,
];

pub static CUSTOMERS: KnownHeaders = KnownHeaders {
    names: &[CUSTOMER, PERSON, ADDRESS, ORDER_NUMBER],
    prices: &[],
    needs: "a Customer ID (客户编号), Email (邮箱) or Phone (手机号) column",
    is_header: |columns| columns.has_any(&[CustomerId, Id, Email, Phone]) && !columns.has(OrderId),
};

pub static PAYMENT_METHODS: KnownHeaders = KnownHeaders {
    names: &[METHOD, PERSON],
    prices: &[Balance],
    needs: "a Customer ID (客户编号) or Email (邮箱), a Method ID (支付方式编号) and a Type (类型) column",
    is_header: |columns| {
        columns.has_any(&[CustomerId, Email])
            && columns.has_any(&[MethodId, Id])
            && columns.has(PaymentKind)
    },
};

pub static ORDERS: KnownHeaders = KnownHeaders {
    names: &[ORDER_NUMBER, ORDER, PERSON, GOODS, ADDRESS, PARCEL],
    prices: AMOUNTS,
    needs: "an Order ID (订单号) and an Order date (下单时间) column",
    is_header: |columns| names_orders(columns) && columns.has_any(&[PlacedAt, PaidAt]),
};

pub static LINES: KnownHeaders = KnownHeaders {
    names: &[ORDER_NUMBER, GOODS],
    prices: AMOUNTS,
    needs: "an Order ID (订单号) and a SKU (货号) or Product (商品名称) column",
    is_header: |columns| columns.has(OrderId) && columns.has_any(NAMING_GOODS),
};

pub static SHIPMENTS: KnownHeaders = KnownHeaders {
    names: &[ORDER_NUMBER, SHIPMENT, PARCEL, GOODS],
    prices: &[],
    needs: "an Order ID (订单号) and a Tracking number (快递单号) or Shipped at (发货时间) column",
    is_header: |columns| {
        columns.has(OrderId) && columns.has_any(&[TrackingNumber, ShippedAt, DeliveredAt])
    },
};

pub const NAMING_GOODS: &[Field] = &[Sku, ProductId, Title];

fn names_orders(columns: &Columns) -> bool {
    columns.has_any(order_id(columns))
}

/// Shopify's export calls the number that shoppers know `Name`.
pub fn order_id(columns: &Columns) -> &'static [Field] {
    match () {
        () if columns.has(OrderId) => &[OrderId],
        () if columns.keys.iter().any(|key| key == "lineitemname") => &[Name],
        () => &[Id],
    }
}

const ORDER_NUMBER: Names = Names {
    affixes: &[],
    fields: &[(
        OrderId,
        "orderid order ordernumber orderno ordernum orderref orderreference ordercode ordername invoiceno invoicenumber \
         订单号 订单编号 订单id 订单 主订单编号 订单号码 订单编码",
    )],
};

const CUSTOMER: Names = Names {
    affixes: &[],
    fields: &[
        (Id, "id number no 编号"),
        (Name, "name fullname customer 姓名 名称 客户 会员 昵称"),
        (FirstName, "firstname givenname 名"),
        (LastName, "lastname surname familyname 姓"),
        (Vip, "vip isvip 是否vip vip客户 vip会员"),
        (OpenId, "openid wechatopenid 微信openid"),
    ],
};

const METHOD_ID: &str =
    "paymentmethodid methodid giftcardid cardid 支付方式编号 支付方式id 礼品卡编号";

const METHOD: Names = Names {
    affixes: &[],
    fields: &[
        (MethodId, METHOD_ID),
        (Id, "id 编号"),
        (CustomerId, "customer 客户"),
        (
            PaymentKind,
            "type kind source method paymentmethod paymenttype 类型 支付方式 付款方式",
        ),
        (Label, "label brand cardbrand bank 名称 品牌 银行"),
        (
            LastFour,
            "lastfour last4 lastfourdigits last4digits cardnumber 尾号 卡号 后四位",
        ),
        (
            Balance,
            "balance currentbalance giftcardbalance 余额 礼品卡余额",
        ),
        (Currency, "currency currencycode 币种 货币"),
    ],
};

const PERSON: Names = Names {
    affixes: &[],
    fields: &[
        (
            CustomerId,
            "customerid customernumber customerno customercode userid buyerid memberid clientid accountid \
             客户编号 客户id 客户号 顾客编号 顾客id 用户id 用户编号 会员id 会员编号 会员号 买家id 买家会员名 买家账号",
        ),
        (
            Email,
            "email emailaddress customeremail buyeremail billingemail 邮箱 电子邮箱 电子邮件 邮件 客户邮箱 买家邮箱",
        ),
        (
            Name,
            "name customername buyername 姓名 客户姓名 客户名称 顾客姓名 会员姓名 买家姓名",
        ),
        (
            Phone,
            "customerphone buyerphone 客户电话 客户手机号 买家手机号",
        ),
    ],
};

const ORDER: Names = Names {
    affixes: &[],
    fields: &[
        (Id, "id number 编号 单号"),
        (Customer, "customer buyer client 客户 顾客 买家 用户"),
        (
            PlacedAt,
            "date orderdate ordertime orderedat ordered placed placedat placedon createdat created datecreated createddate \
             purchasedate invoicedate 下单时间 下单日期 订单时间 订单日期 创建时间 订单创建时间 购买日期 购买时间 日期 时间",
        ),
        (
            PaidAt,
            "paidat paiddate datepaid paymentdate 付款时间 支付时间 订单付款时间 付款日期",
        ),
        (CancelledAt, "cancelledat canceledat 取消时间"),
        (
            Status,
            "status orderstatus orderstate fulfillmentstatus fulfilmentstatus 状态 订单状态",
        ),
        (
            PaymentStatus,
            "paymentstatus financialstatus 支付状态 付款状态",
        ),
        (
            PaymentKind,
            "paymentmethod payment paymentmethodtitle paidwith 支付方式 付款方式",
        ),
        (
            PaymentId,
            "paymentid transactionid paymentreference 支付单号 交易号 支付流水号",
        ),
        (MethodId, METHOD_ID),
        (
            Total,
            "ordertotal grandtotal orderamount totalpaid amountpaid 订单金额 订单总额 订单总金额 订单总价 订单实付金额 买家实际支付金额",
        ),
        (
            Shipping,
            "shipping shippingfee shippingcost shippingtotal deliveryfee postage freight 运费 邮费 买家应付邮费",
        ),
        (
            Discount,
            "discount discountamount orderdiscount discounttotal 优惠 优惠金额 订单优惠",
        ),
        (
            Tax,
            "tax taxes totaltax taxtotal taxamount ordertax ordertotaltax ordertotaltaxamount salestax vat vatamount gst \
             税 税额 税费 税金",
        ),
        (
            ShippingTax,
            "shippingtax shippingtaxamount shippingtaxtotal deliverytax 运费税额",
        ),
        (TaxPart, "tax1value tax2value tax3value tax4value tax5value"),
        (TaxName, "tax1name tax2name tax3name tax4name tax5name"),
        (
            TaxIncluded,
            "taxincluded taxesincluded pricesincludetax 是否含税",
        ),
        (
            Refunded,
            "refundedamount refundamount amountrefunded totalrefunded refundedtotal refundtotal orderrefundamount \
             退款金额 已退款金额 已退金额",
        ),
        (Currency, "currency currencycode 币种 货币"),
        // The merchant's own remarks are not for shoppers' eyes.
        (Note, "customernote buyernote 买家留言 买家备注 客户留言"),
    ],
};

const GOODS: Names = Names {
    affixes: &["lineitem", "line", "item", "product"],
    fields: &[
        (
            Sku,
            "sku variantsku variantid skuid skucode itemcode stockcode 货号 sku编码 sku编号 商品编码 商家编码 规格编号",
        ),
        (
            ProductId,
            "productid itemid productcode spu 商品编号 商品id 产品编号 产品id",
        ),
        (
            Title,
            "title product productname item itemname producttitle linename lineitemname 商品 商品名称 商品名 品名 商品标题 产品 产品名称 宝贝标题",
        ),
        (
            Option,
            "color colour size option variant 颜色 尺码 规格 商品规格 款式",
        ),
        (
            Quantity,
            "quantity qty units 数量 购买数量 商品数量 件数 发货数量",
        ),
        (
            Price,
            "price unitprice 单价 商品单价 价格 商品价格 售价 成交价",
        ),
        (
            LineTotal,
            "linetotal lineamount itemtotal lineitemtotal linepaid 小计 商品小计",
        ),
        (
            LineDiscount,
            "linediscount lineitemdiscount itemdiscount 商品优惠",
        ),
        (LineTax, "linetax lineitemtax itemtax linetotaltax 商品税额"),
        (Taxable, "taxable"),
        (
            LineStatus,
            "lineitemfulfillmentstatus lineitemfulfilmentstatus linefulfillmentstatus linefulfilmentstatus \
             itemfulfillmentstatus itemfulfilmentstatus 商品发货状态",
        ),
        (NeedsShipping, "requiresshipping"),
        (
            Amount,
            "total amount totalamount totalprice paid 金额 总价 总金额 实付 实付金额 实付款 支付金额 商品金额",
        ),
    ],
};

const ADDRESS: Names = Names {
    affixes: &[
        "shippingaddress",
        "defaultaddress",
        "deliveryaddress",
        "shipping",
        "delivery",
        "shipto",
        "address",
        "收货人",
        "收件人",
        "收货",
        "收件",
    ],
    fields: &[
        (
            Recipient,
            "recipient recipientname shippingname shippingaddressname addressname shiptoname 收货人 收件人 收货人姓名 收件人姓名 联系人",
        ),
        (
            Phone,
            "phone phonenumber mobile telephone tel 电话 手机 手机号 手机号码 电话号码 联系电话 联系手机 联系方式",
        ),
        (
            Line1,
            "address address1 line1 addressline1 street streetaddress 地址 详细地址 默认地址",
        ),
        (Line2, "address2 line2 addressline2"),
        (District, "district 区 区县"),
        (City, "city town 城市 市"),
        (Region, "region province state provincecode 省 省份"),
        (Postcode, "postcode postalcode zip zipcode 邮编 邮政编码"),
        (Country, "country countrycode 国家"),
    ],
};

const PARCEL: Names = Names {
    affixes: &[],
    fields: &[
        (
            Carrier,
            "carrier courier shippingcarrier shippingcompany trackingcompany 快递公司 物流公司 承运商 快递",
        ),
        (
            TrackingNumber,
            "trackingnumber trackingno tracking trackingid trackingcode waybill awb 快递单号 物流单号 运单号 运单编号",
        ),
        (
            ShippedAt,
            "shippedat shipped shippeddate shipdate shippedon dateshipped shippingdate dispatchedat fulfilledat 发货时间 发货日期",
        ),
        (
            DeliveredAt,
            "deliveredat delivered delivereddate deliveredon datedelivered 签收时间 签收日期 送达时间 送达日期 确认收货时间 收货时间",
        ),
        // Often the day that was promised, so it counts only for what has been delivered.
        (DeliveryDate, "deliverydate deliverytime"),
        (
            Status,
            "shippingstatus shipmentstatus deliverystatus trackingstatus 物流状态 发货状态 快递状态",
        ),
    ],
};

const SHIPMENT: Names = Names {
    affixes: &[],
    fields: &[
        (Status, "status state 状态"),
        (
            ScannedAt,
            "at updatedat updated lastupdate scannedat eventtime 更新时间 扫描时间",
        ),
        (
            Description,
            "latestscan lastscan event lastevent 最新动态 物流信息 物流动态",
        ),
    ],
};

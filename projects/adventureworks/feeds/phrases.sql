-- The words that the files do not have. Galley's own are built in for English and French.
WITH words (key, en, fr, zh, ar, he, th) AS (VALUES
  ('galley.see', NULL, NULL, '参见', 'انظر', 'ראו', 'ดู'),
  ('galley.continued', NULL, NULL, '续', 'تابع', 'המשך', 'ต่อ'),
  ('galley.contents', NULL, NULL, '目录', 'المحتويات', 'תוכן העניינים', 'สารบัญ'),
  ('galley.page', NULL, NULL, '页', 'ص.', 'עמ׳', 'หน้า'),
  ('galley.missing_image', NULL, NULL, '缺少图片', 'الصورة مفقودة', 'תמונה חסרה', 'ไม่มีรูปภาพ'),
  ('galley.price_on_request', NULL, NULL, '价格面议', 'عند الطلب', 'לפי בקשה', 'สอบถามราคา'),
  ('galley.restricted', NULL, NULL, '本地区无售', 'غير متوفر في هذا البلد', 'לא זמין במדינה זו', 'ไม่มีจำหน่ายในประเทศนี้'),
  ('galley.product_number', NULL, NULL, '产品编号', 'رقم المنتج', 'מק״ט', 'รหัสสินค้า'),
  ('galley.name', NULL, NULL, '名称', 'الاسم', 'שם', 'ชื่อ'),
  ('galley.size', NULL, NULL, '规格', 'المقاس', 'מידה', 'ขนาด'),
  ('galley.price', NULL, NULL, '价格', 'السعر', 'מחיר', 'ราคา'),
  ('galley.index', NULL, NULL, '索引', 'الفهرس', 'מפתח', 'ดัชนี'),
  ('galley.number_index', NULL, NULL, '产品编号索引', 'فهرس أرقام المنتجات', 'מפתח מק״טים', 'ดัชนีรหัสสินค้า'),
  ('galley.name_index', NULL, NULL, '名称索引', 'فهرس الأسماء', 'מפתח שמות', 'ดัชนีชื่อ'),
  ('galley.cas_index', NULL, NULL, 'CAS号索引', 'فهرس أرقام CAS', 'מפתח מספרי CAS', 'ดัชนีเลข CAS'),
  ('galley.formula_index', NULL, NULL, '分子式索引', 'فهرس الصيغ', 'מפתח נוסחאות', 'ดัชนีสูตร'),
  ('galley.from_quantity', NULL, NULL, '{quantity}件起：{price}', 'من {quantity}: {price}', 'החל מ־{quantity}: {price}',
    'ตั้งแต่ {quantity}: {price}'),
  ('column.color', 'Color', 'Couleur', '颜色', 'اللون', 'צבע', 'สี'),
  ('column.size', 'Size', 'Taille', '尺寸', 'المقاس', 'מידה', 'ขนาด'),
  ('column.weight', 'Weight', 'Poids', '重量', 'الوزن', 'משקל', 'น้ำหนัก'),
  ('Black', 'Black', 'Noir', '黑色', 'أسود', 'שחור', 'ดำ'),
  ('Blue', 'Blue', 'Bleu', '蓝色', 'أزرق', 'כחול', 'น้ำเงิน'),
  ('Grey', 'Grey', 'Gris', '灰色', 'رمادي', 'אפור', 'เทา'),
  ('Multi', 'Multicolor', 'Multicolore', '多色', 'متعدد الألوان', 'צבעוני', 'หลายสี'),
  ('Red', 'Red', 'Rouge', '红色', 'أحمر', 'אדום', 'แดง'),
  ('Silver', 'Silver', 'Argent', '银色', 'فضي', 'כסוף', 'เงิน'),
  ('Silver/Black', 'Silver/Black', 'Argent/noir', '银色/黑色', 'فضي/أسود', 'כסוף/שחור', 'เงิน/ดำ'),
  ('White', 'White', 'Blanc', '白色', 'أبيض', 'לבן', 'ขาว'),
  ('Yellow', 'Yellow', 'Jaune', '黄色', 'أصفر', 'צהוב', 'เหลือง')
)
SELECT words.key, texts.key AS language, texts.value AS text
FROM words, json_each(json_object('en', en, 'fr', fr, 'zh', zh, 'ar', ar, 'he', he, 'th', th)) AS texts
WHERE texts.value IS NOT NULL

import pytest
from hypothesis import given
from hypothesis import strategies as st

from localfact.text.lexicons import chinese
from localfact.text.sentences import split_sentences
from localfact.text.values import compare, find_values
from localfact.text.words import content_words, is_negated, stem

SAME = """
сорок два моста = 42 моста; из двухсот пятидесяти домов = 250 домов; с тремя детьми = трое детей
полтора миллиона = 1 500 000; две тысячи триста мест = 2300 мест; тысяча солдат = 1000 солдат
5,2 тыс. рублей = 5200 руб.; 3 млрд долларов = $3bn; 7 миллиардов = 7 000 млн; 12 345,6 км = 12345.6 km
2,4, то есть много = 2.4; 1,125 кг = 1125 граммов; 0,125 л = 125 мл; 1,250 жителей = 1250 жителей
в трёх километрах = 3000 м; 5 кв. км = 500 гектаров; 90 км/ч = 90 километров в час; два часа = 120 минут
5 процентов = 5 %; минус 7 градусов Цельсия = −7 °С; 21 год = 21 year; три года = 36 месяцев
на 3-м месте = третье место; двадцать первый король = 21-й король; в 7 часов вечера = 19:00; в 9 утра = 09:00
не более 50 мест = 42 места; не менее 40 мест = 42 места; более чем на 40% = 42%; примерно 700 м = 742 метра
5 мая 1921 года = 05.05.1921; 3 апреля 1921 г. = 03.04.1921 г.; в мае 1921 года = 5 мая 1921 года
Май 1921 = 5-го мая 1921; в 1921-м = в 1921 году; в 1920-х годах = 1921; в 90-е годы = в 1994 году
в XIX веке = в 1861 году; в 19-м веке = XIX в.; в 44 г. до н. э. = 44 BC; после 1900 года = в 1921 году
四十二座桥 = 42座桥; 两百零六块 = 206块; 一百一十人 = 110人; 三万五千人 = 3.5万人; 三万五元 = 35000
1亿2000万元 = 1.2亿元; 3万5千 = 35,000; 1.2万亿 = 12000亿; 5千万 = 5000万; 十二亿 = 1.2 billion; 十万 = 100,000
三点五公里 = 3500米; 5千米 = 5公里; 五千米 = 5公里; 2千克 = 2000克; 5平方公里 = 500公顷; 两个小时 = 120分钟
百分之十五 = 15%; 四成 = 41％; 零下5摄氏度 = −5 °C; 气温为-5℃ = −5 °C; ¥40，不贵 = 40元; 三年 = 36个月
第三名 = 第3名; 第二十一届 = 21st; 下午五点半 = 17:30; 上午8:15 = 08:15; 晚上十一点 = 23:00; １２０人 = 120人
三万多人 = 32000人; 30多万人 = 32万人; 700米左右 = 742米; 40人以上 = 42人; 不到50人 = 42人; 不超过50人 = 42人
约为700米 = 742米; 3万人 = 3至5万人; 1921 年 5 月 3 日 = 3 May 1921; 一九二一年五月三日 = 1921年5月3日
二〇〇九年 = 2009年5月; 5月3号 = 1921年5月3日; 三月 = 3月8日; 20世纪20年代 = 1921年; 十九世纪 = 1861年
上世纪九十年代 = 1994年; 公元前44年 = 44 BC; 1930年以前 = 1921年; 最高时速为80公里 = 80公里/小时
"""
DIFFERENT = """
сорок три моста = 42 моста; 5 млн рублей = 5 млрд рублей; 45 секунд = 45 минут; 3 млн евро = 3 млн рублей
2,5 м = 25 м; пять лет = три года; не более 40 мест = 42 места; четвёртое место = 3-е место; 1500 жителей = 900 жителей
в июне 1921 года = 5 мая 1921 года; 04.03.1921 года = 3 апреля 1921; в XVIII веке = в 1861 году; в 1930-х = 1921
в 1912 году = в 1921 г.; в 7 утра = в 7 вечера
四十三座桥 = 42座桥; 27万元 = 27亿元; 45秒 = 45分钟; 300美元 = 300元; 五年 = 三年; 不超过40人 = 42人; 五万多人 = 32000人
第四名 = 第3名; 六成 = 41%; 1921年6月 = 1921年5月3日; 1912年 = 1921年; 20世纪30年代 = 1921年; 1500名学生 = 900名学生
上午七点 = 晚上七点; 1930年之后 = 1921年
"""


def pairs(table):
    return [pair.split(" = ") for line in table.strip().splitlines() for pair in line.split("; ")]


@pytest.mark.parametrize(("claim", "source"), pairs(SAME))
def test_one_value_spelt_two_ways_matches(claim, source):
    [comparison] = compare(claim, source)
    assert comparison.match


@pytest.mark.parametrize(("claim", "source"), pairs(DIFFERENT))
def test_differing_values_are_rivals(claim, source):
    [comparison] = compare(claim, source)
    assert comparison.match is None
    assert comparison.rivals


@pytest.mark.parametrize(
    "text",
    [
        "Это один из первых мостов, и, во-вторых, он кормит семью и тысячи людей.",
        "Стоит сторож у стола, а трость стоит в пятне света.",
        "这是一座十分重要的桥，也是四川第一座统一管理的桥。",
        "万一下雨，千万不要在星期三和三四个朋友一起去。",
        "几十个人和数百名成员一直在百货商店，十几天都没走。",
    ],
)
def test_words_that_look_like_numerals_claim_no_value(text):
    assert compare(text, "") == ()


@given(st.integers(1, 99_999_999))
def test_chinese_numerals_are_read_as_written(number):
    def spelt(part):
        digits = zip(f"{part:04}", ["千", "百", "十", ""], strict=True)
        return "".join("零一二三四五六七八九"[int(digit)] + place * (digit != "0") for digit, place in digits)

    myriads, rest = divmod(number, 10_000)
    written = (spelt(myriads).strip("零") + "万" if myriads else "") + spelt(rest)
    assert chinese.read_whole(written.strip("零")) == number


PIECES = [
    *"0129,. 零一两十百千万亿点分半多第年月日米个成",
    "百分之",
    "下午",
    "世纪",
    "два ",
    "тысячи ",
    "млн",
    "-го",
    " г.",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_agrees_with_itself(text):
    assert all(comparison.match for comparison in compare(text, text))
    assert all(0 <= value.span.start < value.span.end <= len(text) for value in find_values(text))


@pytest.mark.parametrize(
    "marked",
    [
        "Завод стоил 5 млн руб.| Деньги дал город.",
        "Мост открыт в 1974 г.| Длина моста равна 38 м.| Ширина — 30 см.| Опоры стальные.",
        "В 1837 г. Пушкин жил в г. Москве на ул. Арбат, д. 53.",
        "Позже, в XIX в. Россия вывозила лён, пеньку и т. д.| Торговля росла.",
        "Он получал 300 долл. в месяц, т. е. очень мало (англ. peanuts).",
        "«Готово!» — сказал мастер.| Все ушли.",
        "他说：“桥通了。”|大家都很高兴。",
        "电影《你好！明天》于2020年上映。[1]|票房为3.5亿元。",
        "桥很长.|它建于1974年!|真的吗？！|是的。",
    ],
)
def test_sentences_are_found(marked):
    text = marked.replace("|", "")
    assert [span.of(text) for span in split_sentences(text)] == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize(
    "forms",
    [
        "Иванов Иванова Ивановым",
        "Артём Артема Артёмом",
        "Павел Павла",
        "посёлок посёлка",
        "Кузнец Кузнецом",
        "Тверь Твери",
    ],
)
def test_a_russian_word_has_one_stem_in_all_its_cases(forms):
    assert len({stem(word) for word in forms.split()}) == 1


def test_function_words_carry_no_meaning():
    assert list(content_words("Этот мост, который также является старым").values()) == ["мост", "старым"]
    assert list(content_words("它是在河上的桥").values()) == ["河", "上", "桥"]


@pytest.mark.parametrize(
    "text", ["Парковка отсутствует.", "Курить нельзя.", "Дом без лифта.", "他从未出国。", "此处无法停车。"]
)
def test_denials_are_seen(text):
    assert is_negated(text)


@pytest.mark.parametrize(
    "text", ["Он не только пел.", "Не менее ста мест.", "他不仅会唱歌。", "船在不久后沉没。", "未来的无线网络。"]
)
def test_set_phrases_deny_nothing(text):
    assert not is_negated(text)

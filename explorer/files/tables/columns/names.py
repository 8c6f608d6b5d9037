"""What the name of a column, a file, a sheet or a variable says about its role."""

import re
from collections.abc import Sequence

from explorer.files.tables.cells import fold_name

CLASS_NAME = re.compile(
    r"(?<![a-z])(?:(?:w|ω|omega)_?[\d₁-₉]+|(?:class|group|category)[ _]?(?:\d+|[a-l])"
    r"|(?:fe)?males?|(?:wo)?men|boys|girls)(?![a-z\d])"
    r"|[类组]别?\d+|第?[\d一二三四五六七八九十a-l甲乙丙丁正负][类组]|[男女][生性]?",
    re.IGNORECASE,
)
# Each of these matches the whole of `get_words(name)`.
LABEL = re.compile(
    r"(class|label|target|species|category|group|outcome|diagnosis|survived)"
    r"(e?s)?( ?(id|no|name|label))?"
    r"|类别?|类别?标[签号]|标签|分类|种类|组别"
)
LIKELY_LABEL = re.compile(r"(sex|gender|variety|type|kind)\b.*|.*(性别|品种).*")
IDENTIFIER = re.compile(
    r"(.+ )?(id|no|nr)|id .+|identifier|idx|index|#|№|row ?(names?|num|number)?|obs|number"
    r"|(case|sample|subject|patient|student|record|serial|individual|participant|respondent)"
    r"( ?(id|code|num|number|code number))?"
    r"|unnamed 0|(phone|zip)( \w+)?|.*(序号|编号|学号|行号|工号|考号|电话)|所用时间"
)
PERSON = re.compile(r"(student|first|last|full|family|given|user) ?name|surname|student|姓名|名字")
SPLIT = re.compile(r"(is )?(train|test)(ing)?( set)?|train test|split|fold|partition|subset")
AXIS = re.compile(r"[xy] ?\d*")
# Beside a column of counts, these say the same again.
DERIVED = re.compile(
    r"(rel(ative)?|cum(ulative)?)\b.*|percent(age)?|proportion|.*(频率|百分比|累计).*"
)
_COUNT = re.compile(r"counts?|freq(uency)?|.*(频数|频次|人数)|次数|个数")

_SUFFIX = "(?:set|data|labels?|samples?|[xy])?"
_PARTITIONS = {
    partition: re.compile(rf"(?<![a-z])([xy]?)(?:{words})(?![a-z])|{chinese}")
    for partition, words, chinese in (
        ("test", f"test(?:ing|s)?{_SUFFIX}|tst|te", "测试集?"),
        ("validation", f"val(?:id(?:ation)?)?{_SUFFIX}", "验证集?"),
        ("training", f"train(?:ing)?{_SUFFIX}|trn?", "训练集?"),
    )
}
_BRACKETED_UNIT = re.compile(r"(?<=\S)\s*+[(\[]([^()\[\]]*)[)\]]$")


def split_unit(name: str) -> tuple[str, str]:
    """The folded name without its unit in brackets, and that unit or ""."""
    folded = fold_name(name)
    match = _BRACKETED_UNIT.search(folded)
    return (folded[: match.start()], match[1].strip()) if match else (folded, "")


def get_words(name: str) -> str:
    """The name's lower-case words between single spaces: “ID_Number” gives “id number”."""
    stem, _ = split_unit(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    return " ".join(re.findall(r"[^\W_]+|[#№]", stem))


def matches_name(pattern: re.Pattern[str], name: str) -> bool:
    return pattern.fullmatch(get_words(name)) is not None


def is_count_name(name: str) -> bool:
    return matches_name(_COUNT, name)


def get_partition(name: str) -> str | None:
    """“test”, “validation” or “training”, if a word of the name says so."""
    words = get_words(name)
    return next((key for key, pattern in _PARTITIONS.items() if pattern.search(words)), None)


def remove_partition(name: str) -> str:
    """“A_train” gives “A”, and “Xtest” gives “X”."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)
    for pattern in _PARTITIONS.values():
        if match := re.search(pattern.pattern, spaced, re.IGNORECASE):
            stem = spaced[: match.start()] + (match[1] or "") + spaced[match.end() :]
            return stem.strip("_.- ")
    return name


def find_name(names: Sequence[str], requested: str) -> int | None:
    """The index of a name: as spelled, in another case, without its unit, or by number from 1."""
    for index, name in enumerate(names):
        if name == requested:
            return index
    folded = fold_name(requested)
    numbers = [str(index + 1) for index in range(len(names))]
    for keys in ([*map(fold_name, names)], numbers, [split_unit(name)[0] for name in names]):
        if folded in keys:
            return keys.index(folded)
    return None

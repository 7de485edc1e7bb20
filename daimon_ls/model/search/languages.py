"""The languages that are stemmed, and the stop words that show which language a text is in."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache

from daimon_ls.model.search.terms import fold

ALWAYS = ("english", "spanish")  # a word in Latin letters is stemmed as these in any note
UNKNOWN = ""  # the language of a text that does not show one

# Where a stemmer also takes off the start of a word.
PREFIXES = {
    "arabic": ("ال", "وال", "بال", "لل", "و", "ب", "ل"),
    "indonesian": ("di", "ke", "me", "mem", "men", "meng", "ber", "ter", "pe", "pem", "pen", "per"),
}
_QUESTION_WORDS = "how what when where which who whom whose why"
# Words that programmers use in English, such as `bin`, `man` and `os`, are left out.
_STOP_WORDS = {
    "english": f"{_QUESTION_WORDS} a about am an and any anybody anyone are arent as at be been"
    " being but by can cant could did didnt do does doesnt dont for from had has have he her his"
    " hows i if im in into is isnt it its me might my no not of on or our she should shouldnt so"
    " than that the their them then there these they this those to us was wasnt we were whats"
    " wheres whos will with wont would you your"
    " also anything ever happen happened happens here just really several some somebody someone"
    " something still very",
    "spanish": "a al cómo con cuál cuándo de del dónde el en es esta este hay la las lo los no o"
    " para por porqué qué quién se son su un una y",
    "armenian": "է են և որ ինչ ինչու ինչպես որտեղ երբ ով մենք համար չենք",
    "arabic": "في من على إلى عن هل ما ماذا لماذا كيف متى أين لا هذا هذه أن نحن مع",
    "basque": "eta da dira du dugu ez zer zergatik nola noiz nor bat hau baina",
    "catalan": "a amb com de del el els en és la les no on per perquè quan què qui un una i",
    "czech": "a co do jak je jsou kde kdo kdy na ne pro proč se to v z že",
    "danish": "af at de den det en er et for har hvad hvem hvor hvordan hvorfor hvornår i ikke"
    " med og på som til vi",
    "dutch": "dat de een en er het hoe in is met niet of om op te van voor waar waarom wanneer"
    " wat we welke wie wij wordt zijn",
    "esperanto": "kaj estas kial kie kiel kiam kio kiu la ne ni por de en al ĉu",
    "estonian": "ja ei on et kas kes kuidas kus me miks millal mis see ning",
    "finnish": "ei emme että ja kuinka kuka me mikä miksi milloin missä miten mitä on ovat se",
    "french": "à au aux avec ce comment dans de des du elle en est et il la le les ne nous on ou"
    " par pas pour pourquoi quand que quel quelle qui quoi sont sur un une",
    "german": "am an auf aus bei das dem den der des die ein eine einen es für haben im in ist mit"
    " nicht oder sind und von wann warum was welche wer werden wie wieso wir wird wo zu",
    "greek": "γιατί για δεν είναι η και με να ο οι πού πότε ποιος πώς σε στο τα τη την τι το του",
    "hindi": "और का की के को क्या क्यों कब कहाँ कैसे कौन नहीं पर में से हम है हैं",
    "hungarian": "a az egy és hogy hogyan hol is ki meg mi miért mikor mit nem van",
    "indonesian": "adalah apa bagaimana dan dari dengan di ini itu kami kapan ke kenapa kita mana"
    " mengapa siapa tidak untuk yang",
    "irish": "ag agus an ar cad cathain conas cén go is le na ní níl tá",
    "italian": "a che chi come con cosa da dei del della di dove e gli i il in la le non per"
    " perché quale quando si sono un una",
    "lithuanian": "ar ir į iš kada kaip kas kodėl kur mes ne su yra",
    "nepali": "र छ छन् हो के किन कसरी कहाँ कहिले हामी मा को लागि",
    "norwegian": "av at de den det en er et for har hva hvem hvor hvordan hvorfor i ikke med når"
    " og på som til vi",
    "persian": "از است این با برای به چرا چگونه چه در را کجا که ما و",
    "polish": "co czy dla dlaczego do gdzie i jak jest kiedy kto na nie się są to w z że",
    "portuguese": "a ao as com como da das de do dos e em na não no o onde para por porque qual"
    " quando que quem se são um uma",
    "romanian": "care ce cine cu cum când de din este în la nu o pe pentru să se sunt un unde și",
    "russian": "а бы был была было в где для до за зачем и из или к как какая какие какой когда"
    " кто ли мы на нам нас не но о от по почему при с у что это я",
    "serbian": "da gde i je kada kako ko na ne sa se su šta u za zašto да где и је када како ко на"
    " не са се су шта у за зашто",
    "sesotho": "ba eng hobaneng ho joang ka kae le mang neng re sa tsa ya",
    "swedish": "att av de den det en ett för har hur i inte med när och på som till vad varför vem"
    " vi är",
    "tamil": "ஏன் என்ன எப்படி எங்கே எப்போது யார் ஒரு மற்றும் இல்லை நாம்",
    "turkish": "bir bu da de değil hangi için ile kim mi mu nasıl ne neden nerede niye ve",
    "yiddish": "און איז דער די דאס ניט מיר וואס ווי ווען פארוואס",
}
_SCRIPTS = {
    "ARABIC": ("arabic", "persian"),
    "ARMENIAN": ("armenian",),
    "CYRILLIC": ("russian", "serbian"),
    "DEVANAGARI": ("hindi", "nepali"),
    "GREEK": ("greek",),
    "HEBREW": ("yiddish",),
    "TAMIL": ("tamil",),
}


@cache
def _stop_words() -> dict[str, list[str]]:
    """Map each folded stop word to the languages that have it."""
    found: dict[str, list[str]] = {}
    for language, words in _STOP_WORDS.items():
        for word in set(fold(words).split()):
            found.setdefault(word, []).append(language)
    return found


def _script(word: str) -> str:
    return unicodedata.name(word[0], "").partition(" ")[0]


def candidates(word: str) -> tuple[tuple[str, ...], list[str]]:
    """Return the languages that a word is always stemmed in, and the other possible ones."""
    if _script(word) != "LATIN" and not word.isascii():
        first, *others = _SCRIPTS.get(_script(word), ("",))
        return (first,) if first else (), others
    taken = {*ALWAYS, *(language for written in _SCRIPTS.values() for language in written)}
    return ALWAYS, [name for name in _STOP_WORDS if name not in taken or name == "serbian"]


def _likeliest(words: Iterable[str]) -> set[str]:
    """Return the languages that have the most stop words among these words."""
    votes = Counter(language for word in set(words) for language in _stop_words().get(word, ()))
    most = max(votes.values(), default=0)
    return {language for language, count in votes.items() if count == most}


def of_text(words: Iterable[str]) -> set[str]:
    """Return a text's likeliest languages. A tie with English counts as UNKNOWN.

    Words such as `in` and `a` belong to many languages.
    """
    found = _likeliest(words)
    return {UNKNOWN} if not found or ("english" in found and len(found) > 1) else found


def could_be_english(words: list[str]) -> bool:
    in_latin = sum(word.isascii() for word in words) * 2 > len(words)
    return in_latin and of_text(words) <= {"english", UNKNOWN}


def small_words(words: list[str]) -> set[str]:
    """Return the stop words among a query's words."""
    languages = {"english", *_likeliest(words)}
    return {word for word in words if not languages.isdisjoint(_stop_words().get(word, ()))}


def is_small_in_english(word: str) -> bool:
    return "english" in _stop_words().get(word, ())


def asks(first_word: str) -> bool:
    """Tell whether a word opens a question in English."""
    return first_word in _QUESTION_WORDS.split()

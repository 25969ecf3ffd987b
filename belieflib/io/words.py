"""The words that the table reader knows. Where a table's structure can decide, it does."""

from __future__ import annotations

import re
import unicodedata


def keyword(title: str) -> str:
    """Reduce a column title to what matters: not case, spacing or punctuation."""
    return re.sub(r"[\s_.-]+", "", unicodedata.normalize("NFC", title)).casefold()


def words_in(text: str) -> list[str]:
    """Split text into words without case or accents, also at a capital, as in mTheta."""
    letters = unicodedata.normalize("NFKD", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text))
    bare = "".join(c for c in letters if not unicodedata.combining(c) and c not in "'’")
    return re.findall(r"[^\W\d_]+", bare.casefold())


def gist(text: str) -> str:
    """Join the words that carry the meaning, so that "m(all)" and "All of them" give "all"."""
    found = words_in(text)
    return "".join(word for word in found if word not in _FILLERS) or "".join(found)


def _listed(text: str) -> tuple[str, ...]:
    return tuple("".join(words_in(word)) for word in text.split())


_FILLERS = _listed("m p mass of the them these above grand weighted value row")

# Column titles, in order of preference.
SOURCE_TITLES = _listed(
    "source sources sourceid sourcename sensor expert classifier witness evidence bba bpa"
)
SET_TITLES = _listed(
    "set sets focalset focalsets focalelement focalelements focal subset hypothesis hypotheses "
    "proposition"
)
MASS_TITLES = _listed("mass masses m value bba bpa probability")
NOTE_TITLES = _listed("note notes comment comments remark remarks description")
RELIABILITY, WEIGHT = "reliability", "weight"
METADATA_TITLES = {*SOURCE_TITLES, *NOTE_TITLES, RELIABILITY, WEIGHT, "", "#", "unnamed:0"}
METADATA_TITLES |= {*_listed("id index name date time group case sample total sum σ")}

# These count only once a table is known to be long.
SYMPTOM_TITLES = _listed(
    "symptom symptoms finding sign observation symptôme síntoma sintoma gejala симптом 症状"
)
DISEASE_TITLES = _listed(
    "disease diseases diagnosis fault cause class label krankheit maladie enfermedad doença "
    "penyakit болезнь 疾病"
)
SUPPORT_TITLES = _listed("weight support belief bel")

# Titles of numbers that are not the masses of a label.
MEASURE_TITLES = _listed(
    "plausibility plausibilities pl plausibilité plausibilität plausibilidad mass masses betp"
)
RELIABILITY_STEMS = _listed(
    "reliab trust credib discount zuverläss verlässlich fiabil confiab affidab betrouwb "
    "keandalan надежн 可靠 可信 信頼"
)
WEIGHT_STEMS = _listed("weight importance gewicht poids peso pondér bobot вес 权重 重み")

# Titles in a table of intervals. The fillers may stand beside them, as in "lower bound".
LOW_TITLES = _listed("low lower lowest lo lb min minimum from left lowerbound lowerlimit")
HIGH_TITLES = _listed("high upper highest hi ub max maximum to right upperbound upperlimit")
END_FILLERS = _listed("bound limit end endpoint value estimate interval")
INTERVAL_TITLES = _listed("interval intervals range")
INTERVAL_MASS_TITLES = (*MASS_TITLES, *_listed("prob p beliefmass probabilitymass"))
UNIT_TITLES = _listed("unit units")

SUMMARIES = _listed(
    "total totals subtotal sum σ mean average avg median overall summary combined combination "
    "fused fusion result consensus dempster summe gesamt mittelwert durchschnitt ergebnis somme "
    "moyenne résultat suma soma promedio resultado totale somma totaal gemiddelde summa razem "
    "średnia jumlah rata-rata toplam ortalama итого всего сумма среднее 合计 总计 合計 平均 平均值 "
    "합계 평균"
)

# Spellings of sets. The names may also be labels, and then the reader asks.
WHOLE_SIGNS = frozenset({"Ω", "Θ", "*"})
WHOLE_NAMES = frozenset({"ω", "θ", "omega", "theta", "frame"})
EMPTY_SIGNS = frozenset({"", "∅", "ø", "set()"})
GREEK = _listed(
    "alpha beta gamma delta epsilon zeta eta iota kappa lambda mu nu xi omicron pi rho sigma tau "
    "upsilon phi chi psi α β γ δ ε ζ η ι κ λ μ ν ξ ο π ρ σ τ υ φ χ ψ"
)

# What may stand for Ω. `write_masses` puts the first few in quotes, so those are doubted anywhere.
IGNORANCE = {"unknown", "uncertain", "uncertainty", "ignorance", "either", "any", "don't know"}
IGNORANCE_WORDS = _listed(
    "all any either both everything anything whole universe universal fod frame fullset rest "
    "remainder residual vacuous doubt dk idk na dontknow donotknow notsure noidea noopinion "
    "canttell cannottell cantsay alle alles beide weissnicht keineahnung tous tout toutes nsp "
    "nesaitpas jenesaispas reste todo todos todas ambos nose nosabe nsnc resto naosei tutti tutto "
    "nonso weetniet niewiem wszystkie semua semesta tidaktahu hepsi все незнаю 全集 全部 全体 전체"
)
IGNORANCE_STEMS = _listed(
    "unknown uncertain ignoran unsure undecided undetermined unassigned uncommitted indetermin "
    "inconclusive hesitan discernment unbekannt unsicher unwissen unbestimmt ungewiss unklar "
    "inconnu incert inciert desconoc desconhec sconosciut onbekend onzeker okänd osäker usikker "
    "ukjent ukendt epävarm tuntematon nieznan niepewn nejist neznám bizonytalan ismeretlen "
    "ketidakpasti bilinm belirsiz неизвест неопредел незнани невідом невизнач άγνωστ αβεβαι "
    "不确定 不確 未知 不明 不知道 无知 불확실 모름 مجهول نامعلوم अज्ञात"
)
# Labels that often come last and unlike the others, as in F1, F2, normal.
PLAIN_LABELS = _listed("normal healthy ok none other others nofault nominal control background")
EMPTY_WORDS = _listed("empty emptyset varnothing nullset conflict φ 空集")


def _garbled(signs: str) -> set[str]:
    encodings = "cp1252", "latin-1", "mac-roman", "cp1251", "cp437", "gbk", "cp932"
    return {sign.encode().decode(name, "replace") for sign in signs for name in encodings}


# What these signs become when UTF-8 is opened in another encoding and saved again.
GARBLED_WHOLE = _garbled("ΩΘωθ\N{OHM SIGN}")

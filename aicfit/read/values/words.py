"""The words that the reader knows. All but the missing-value markers are patterns."""

MISSING = (
    *("", "NA", "N/A", "N.A.", "#N/A", "#NA", "#NV", "<NA>", "NaN", "-NaN", "NaT", "null", "None", "nil", "missing"),
    *("?", ".", "-", "--", "---", "–", "—", "−", "\\N", *("*" * stars for stars in range(1, 13))),
)
# In a category, "None", "-" and "Na" are levels like any other.
MISSING_LEVELS = ("", "NA", "N/A", "n/a", "#N/A", "#NA", "#NV", "<NA>", "NaN", "nan", "null", "NULL", "?", ".", "\\N")

TOTALS = (
    r"(?:grand |sub[- ]?)?total[est]?|totaal|sums?|suma|(?:zwischen|gesamt)?summe|somme|(?:ins)?gesamt(?:ergebnis)?"
    r"|[合小総总][計计]|итого"
)
# How those words end, in the letter cases that people type. Searching a long text for these is quick.
TOTAL_ENDINGS = ("otal[est]?", "OTAL[EST]?", "otaal", "um(?:s|a|me)?", "UM(?:ME)?", "omme", "esamt", "計", "计", "того")
MEANS = r"overall|means?|averages?|avg|median|variance|mittelwert|moyenne|平均|(?:st|std|standard)\.? ?(?:dev|err)\w*"
# Alone, these are as likely to be names.
SHORT_STATISTICS = r"min(?:imum)?|max(?:imum)?|count|n|sd|sem?|std|cv|%? ?rsd|slope|intercept|r[2²]"

CURRENCIES = r"[$€£¥₹₩]|USD|EUR|GBP|JPY|CHF"
_PREFIXED_UNIT = r"[pnuµμmcdkMG]?(?:s|m|g|l|L|V|A|W|Wh|J|N|K|M|F|B|Pa|Hz|eV|AU|mol|bar|Ω|[oO]hms?)"
_OTHER_UNIT = (
    r"%|‰|°[CF]?|℃|sec|min|hr?|d|yrs?|a\.?u\.?|pp[mb]|deg ?[CF]?|rad|rpm|dB|psi|mph|ft|in|lbs?|counts|cps|C"
    r"|(?:milli|micro|kilo|centi)?(?:second|minute|hour|day|degree|met(?:er|re)|gram|volt|amp)s|celsius|kelvin|percent"
)
_UNIT = rf"(?:{_PREFIXED_UNIT}|{_OTHER_UNIT})[²³]?"
UNITS = rf"{_UNIT}(?:/{_UNIT})?|{CURRENCIES}"

"""What Java and Kotlin share: JUnit, TestNG, AssertJ, Truth, Hamcrest and Mockito."""

from __future__ import annotations

from gatepost.testguard.outline import MarkKind
from gatepost.testguard.readers.generic.dialect import Word

WORDS = {
    Word.TEST: r"\w*Test|TestFactory|TestTemplate|Theory|Property",
    Word.SET_UP: r"Before(Each|All|Class|Method|Test)?|setUp\(\)",
    Word.TEAR_DOWN: r"After(Each|All|Class|Method|Test)?|tearDown\(\)",
    Word.VALUES: r"ValueSource",
    Word.CSV: r"CsvSource",
    Word.PROVIDER: r"MethodSource|FieldSource",
    Word.LOOP: r"forEach",
    Word.LIST: r"(Immutable)?(List|Set)\.of|\w*Stream\.of|(Arrays\.)?asList|Arguments\.of"
    r"|(Arguments\.)?arguments",
    Word.SWALLOW: r"Thread|\w+\.runAsync",
    Word.SKIP_IF: r"(\w+\.)?assumeFalse",
    Word.SKIP_UNLESS: r"(\w+\.)?assumeTrue",
    Word.FAIL: r"(Assert\w*\.)?fail",
    Word.MOCK: r"when|given|mockStatic|mockConstruction",
    Word.VERIFY: r"verify(No\w+)?",
    Word.SUBJECT: r"(\w+\.)?(assertThat|assertThatCode)|then",
    Word.APPLY: r"is|not|allOf",
    Word.FAILURE: r"Throwable|Error|Assertion\w*Error|ComparisonFailure",
    Word.SKIP_ERROR: r"(TestAborted|AssumptionViolated|Skip)Exception",
}
MARKS = {
    MarkKind.SKIP: r"Disabled|Ignored?|\w+:enabled=False",
    MarkKind.CONDITIONAL_SKIP: r"(Disabled|Enabled)\w+|abstract",
    MarkKind.EXPECTED_FAILURE: r"ExpectedToFail",
    MarkKind.NOT_COLLECTED: r"private",
    MarkKind.RETRIED: r"RetryingTest|RepeatedIfExceptionsTest|Retry|Flaky\w*",
}
MARKING_CALLS = {
    MarkKind.SKIP: r"(Assumptions\.)?abort",
    MarkKind.CONDITIONAL_SKIP: r"(\w+\.)?(assume|assuming)[A-Z]\w*",
}
ASSERTIONS = {
    r"(\w+\.)?assertThatThrownBy": "subject",
    r"(\w+\.)?assert(?!All$|Timeout|Softly|That$|ThatCode$)\w*": "_ expected subject tolerance",
}

import pytest

from ocrtrain.formats.wordlist import parse_words

WORDS = ["harbour", "l'été", "Zelmira", "B52"]


@pytest.mark.parametrize(
    "text",
    [
        "harbour\nl'été\nZelmira\nB52",
        "  harbour \r\n\r\nl'été\rZelmira\r\nB52\r\n",
        "harbour l'été\nZelmira B52\n",
        "harbour, l'été, Zelmira, B52\n",
        "harbour 120\nl'été 30\nZelmira 2\nB52 1\n",
        "    120 harbour\n     30 l'été\n      2 Zelmira\n      1 B52\n",
        "harbour\t1,200\nl'été\t0.5\nZelmira\t2e-05\nB52\t1\n",
        "My words\n\nWord;Count\nharbour;1 200\nl'été;3,5\n;\nZelmira;2\nB52;1\n",
        'word,count\n"harbour","1,200"\n"l\'été",30\nZelmira,2\nB52,1\n',
        "rank,word,kind,count\n1,harbour,noun,9\n2,l'été,noun,3\n3,Zelmira,name,2\n4,B52,name,1\n",
        "harbour 120\nl'été\nZelmira 2\nB52 1\n",
        "word,count,remark\nharbour,9,old\nl'été,3,\nZelmira,2,a name\nB52,1,\n",
        'word,count\nharbour,1200\nl\'été,30\nZelmira,2\nB52,1\nTotal,"1,233"\n',
        "harbour 9\nl'été 3\nZelmira 2\nB52 1\n-----\nSumme: 15\n",
        "harbour\nl'été\nZelmira\nB52\n\nTotal: 4\n",
        "```text\nharbour\nl'été\nZelmira\nB52\n```\n",
        "# Names\n\n- harbour\n- l'été\n- Zelmira\n- B52\n",
        "Words of the book\n\nharbour\nl'été\nZelmira\nB52\n",
        "Names:\nharbour\nl'été\nZelmira\nB52\n",
        "Names\n=====\nharbour\nl'été\nZelmira\nB52\n",
        '"harbour"\n"l\'été"\n"Zelmira"\n"B52"\n',
        "remark,Word\nold,harbour\n,l'été\na name,Zelmira\n,B52\n",
        "| Word | N |\n|---|---|\n| harbour | 9 |\n| l'été | 3 |\n| Zelmira | 2 |\n| B52 | 1 |\n",
        "harbour;;\nl'été;;\nZelmira;;\nB52;;\n",
    ],
)
def test_every_form_gives_the_same_words(text):
    assert parse_words(text, "words.txt") == WORDS


@pytest.mark.parametrize("text", ["oak 9\nelm 5\ntotal 2\n", "oak\n\nelm\ntotal\n"])
def test_total_is_a_word_where_it_adds_nothing_up(text):
    assert parse_words(text, "words.txt") == ["oak", "elm", "total"]


def test_word_is_a_header_only_in_a_table():
    assert parse_words("word\noak\n", "words.csv") == ["oak"]
    assert parse_words("word\noak\n", "words.txt") == ["word", "oak"]


def test_hunspells_flags_are_not_part_of_a_word():
    assert parse_words("4\nharbour/SM\nl'été\nZelmira/M po:noun\nB52\n", "en.dic") == WORDS


@pytest.mark.parametrize("words", [["1914", "1,000", "a,b", "and/or"], ["a", "b", "Route", "66"]])
def test_numbers_in_a_plain_list_are_words(words):
    assert parse_words("\n".join(words), "words.txt") == words


def test_one_entry_with_a_number_makes_no_column_of_counts():
    assert parse_words("oak\nelm\nRoute 66\n", "w") == ["oak", "elm", "Route", "66"]

from tamperlab.views.money import dollars


def test_an_amount_has_whole_cents_and_a_small_one_keeps_its_digits():
    amounts = [0, 0.4, 0.04, 0.048, 0.9999, 0.0000123, 1234.5]
    assert " ".join(map(dollars, amounts)) == "$0.00 $0.40 $0.04 $0.048 $1.00 $0.0000123 $1,234.50"

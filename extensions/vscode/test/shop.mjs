// The project that the tests work on.

// It stands in concealed lines only, and must never reach the model.
export const canary = "0.8371";

export const shop = {
  "pricing.py": `"""Prices, in cents."""


def discount(tier, amount):
    if tier == "gold":
        return round(amount * ${canary})
    return amount


def tax(amount):
    return amount // 5


def shipping(weight):
    return 499 + 50 * weight


def total(prices):
    return sum(prices)
`,
  "cart.py": `from pricing import total


def receipt(prices):
    label = "Total"
    return f"{label}: {total(prices)}"
`,
  "test_cart.py": `import unittest

from cart import receipt


class CartTest(unittest.TestCase):
    def test_receipt(self):
        self.assertIn("300", receipt([100, 200]))
`,
  "contracts/terms.txt": `The rate for partners is ${canary}.\n`,
  "rounding.js": "// @ts-check\nexport const cents = Math.rond(1.5);\n",
};

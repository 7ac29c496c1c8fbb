"""The registry of laws: formulas that science and engineering meet again and again. A new law is one line."""

from .model import ModelFamily

_FORMULAS = {
    "Line": "a + b x",
    "Proportion": "b x",
    "Parabola": "a + b x + c x^2",
    "Broken line": "a + b x + c max(x - x0, 0)",
    "Power": "a x^b",
    "Square root": "a + b sqrt(x)",
    "Logarithm": "a + b ln(x)",
    "Reciprocal": "a + b/x",
    "Inverse square": "a + b/x^2",
    "Exponential growth": "a exp(k x)",
    "Exponential decay": "a exp(-k x) + c",
    "Two decays": "a1 exp(-k1 x) + a2 exp(-k2 x)",
    "Stretched decay": "a exp(-(x/τ)^β)",
    "Surge": "a x exp(-k x)",
    "Arrhenius": "A exp(-B/x)",
    "Saturation": "a (1 - exp(-k x))",
    "Michaelis-Menten": "V x/(K + x)",
    "Hill": "V x^n/(K^n + x^n)",
    "Dose-response": "c + a/(1 + (x/K)^n)",
    "Logistic": "L/(1 + exp(-k (x - x0)))",
    "Gompertz": "L exp(-exp(-k (x - x0)))",
    "Gaussian peak": "c + a exp(-((x - μ)/σ)^2/2)",
    "Lorentzian peak": "c + a/(1 + ((x - x0)/γ)^2)",
    "Wave": "c + A sin(ω x + φ)",
    "Damped wave": "c + A exp(-k x) cos(ω x + φ)",
    "Trend and season": "a + b x + A sin(2π x/T + φ)",
}

LAWS: dict[str, ModelFamily] = {
    (name := label.lower().replace(" ", "-")): ModelFamily(
        name=name, label=label, group="Laws", formula=formula
    )
    for label, formula in _FORMULAS.items()
}

"""Each library card's points and bands, written out from its published table and not from the card.

`points` gives, for each item, answers and what they earn: every option, and numbers just below, on and
just above every edge. Its first answers make up the base case. `bands` gives totals around every edge.
"""


def yes(points):
    return {"no": 0, "yes": points}


def in_order(*codes, first=0):
    return {code: points for points, code in enumerate(codes, first)}


PHQ_ITEMS = ["interest", "mood", "sleep", "energy", "appetite", "self_worth", "concentration", "movement"]

PUBLISHED = {
    "apgar": {
        "reach": (0, 10),
        "points": {
            "heart_rate": in_order("No heartbeat", "Under 100 a minute", "100 a minute or more"),
            "breathing": in_order("none", "weak", "normal"),
            "tone": in_order("limp", "some", "active"),
            "reflex": in_order("none", "grimace", "cry"),
            "colour": in_order("pale", "trunk", "pink"),
        },
        "bands": {"Low": [0, 2, 3], "Moderately abnormal": [4, 5, 6], "Reassuring": [7, 8, 10]},
    },
    "cha2ds2-vasc": {
        "reach": (0, 9),
        "points": {
            "age": {64: 0, 64.9: 0, 65: 1, 66: 1, 74: 1, 74.9: 1, 75: 2, 76: 2},
            "sex": {"male": 0, "female": 1},
            "heart_failure": yes(1), "hypertension": yes(1), "diabetes": yes(1), "stroke": yes(2),
            "vascular": yes(1),
        },
        "bands": {"Low": [0], "Intermediate": [1], "High": [2, 3, 9]},
    },
    "curb-65": {
        "reach": (0, 5),
        "points": {
            "confusion": yes(1),
            "urea": {6.9: 0, 7: 0, 7.01: 1, "19 mg/dL BUN": 0, "19.6 mg/dL BUN": 0, "20 mg/dL BUN": 1},
            "respiratory_rate": {29: 0, 30: 1, 31: 1},
            "systolic": {91: 0, 90: 0, 89: 1},
            "diastolic": {61: 0, 60: 1, 59: 1},
            "age": {64: 0, 64.9: 0, 65: 1, 66: 1},
        },
        "bands": {"Low": [0, 1], "Moderate": [2], "Severe": [3, 4, 5]},
    },
    "wells-pe": {
        "reach": (0, 12.5),
        "points": {
            "dvt_signs": yes(3), "pe_likeliest": yes(3), "pulse": {99: 0, 100: 0, 101: 1.5},
            "immobile": yes(1.5), "earlier_clot": yes(1.5), "haemoptysis": yes(1), "cancer": yes(1),
        },
        "bands": {
            "Low, PE unlikely": [0, 1.5], "Moderate, PE unlikely": [2, 2.5, 3.5, 4],
            "Moderate, PE likely": [4.5, 5.5, 6], "High, PE likely": [6.5, 12.5],
        },
    },
    "qsofa": {
        "reach": (0, 3),
        "points": {
            "respiratory_rate": {21: 0, 22: 1, 23: 1},
            "systolic": {101: 0, 100: 1, 99: 1},
            "altered_mentation": yes(1),
        },
        "bands": {"Negative": [0, 1], "Positive": [2, 3]},
    },
    "heart": {
        "reach": (0, 10),
        "points": {
            "history": in_order("slight", "moderate", "high"),
            "ecg": in_order("normal", "non_specific", "st_depression"),
            "age": {44: 0, 44.9: 0, 45: 1, 46: 1, 64.9: 1, 65: 2, 66: 2},
            "risk_factors": in_order("none", "one_or_two", "three_or_disease"),
            "troponin": {0.99: 0, 1: 0, 1.01: 1, 2.5: 1, 2.99: 1, 3: 2, 3.01: 2},
        },
        "bands": {"Low": [0, 2, 3], "Intermediate": [4, 5, 6], "High": [7, 10]},
    },
    "alvarado": {
        "reach": (0, 10),
        "points": {
            "migration": yes(1), "anorexia": yes(1), "nausea": yes(1), "tenderness": yes(2),
                "rebound": yes(1),
            "temperature": {37.2: 0, 37.3: 1, 37.4: 1, "99 °F": 0, "99.1 °F": 1},
            "white_cells": {9.9: 0, 10: 0, 10.1: 2, "10000 per µL": 0, "10001 per µL": 2},
            "neutrophils": {74: 0, 75: 0, 75.1: 1},
        },
        "bands": {"Unlikely": [0, 3, 4], "Possible": [5, 6], "Probable": [7, 8], "Very probable": [9, 10]},
    },
    "glasgow-coma-scale": {
        "reach": (3, 15),
        "base": 3,
        "points": {
            "eyes": in_order("none", "pain", "voice", "spontaneous", first=1),
            "verbal": in_order("none", "sounds", "words", "confused", "oriented", first=1),
            "motor": in_order("none", "extension", "flexion", "withdrawal", "localises", "obeys", first=1),
        },
        "bands": {"Severe": [3, 7, 8], "Moderate": [9, 11, 12], "Mild": [13, 15]},
    },
    "pesi": {
        "reach": (0, 125 + 230),
        "base": 18,
        "points": {
            "age": {18: 18, 65: 65, 66: 66, 104: 104},
            "sex": {"female": 0, "male": 10},
            "cancer": yes(30), "heart_failure": yes(10), "lung_disease": yes(10),
                "altered_mentation": yes(60),
            "pulse": {109: 0, 110: 20, 111: 20},
            "systolic": {101: 0, 100: 0, 99: 30},
            "respiratory_rate": {29: 0, 30: 20, 31: 20},
            "temperature": {36.1: 0, 36: 0, 35.9: 20, "96.8 °F": 0, "96.7 °F": 20},
            "spo2": {91: 0, 90: 0, 89: 20},
        },
        "bands": {
            "Class I": [64, 65], "Class II": [66, 84, 85], "Class III": [86, 104, 105],
            "Class IV": [106, 124, 125], "Class V": [126, 300],
        },
    },
    "news2": {
        "reach": (0, 20),
        "points": {
            "respiratory_rate": {12: 0, 7: 3, 8: 3, 9: 1, 10: 1, 11: 1, 19: 0, 20: 0, 21: 2, 23: 2,
                24: 2, 25: 3},
            "spo2_scale": {"1": None},
            "oxygen": yes(2),
            "spo2": {96: 0, 90: 3, 91: 3, 92: 2, 93: 2, 94: 1, 95: 1, 100: 0},
            "systolic": {111: 0, 89: 3, 90: 3, 91: 2, 99: 2, 100: 2, 101: 1, 109: 1, 110: 1,
                218: 0, 219: 0, 220: 3},
            "pulse": {
                51: 0, 39: 3, 40: 3, 41: 1, 49: 1, 50: 1, 89: 0, 90: 0, 91: 1, 109: 1, 110: 1, 111: 2, 129: 2,
                130: 2, 131: 3,
            },
            "consciousness": {"alert": 0, "confusion": 3, "voice": 3, "pain": 3, "unresponsive": 3},
            "temperature": {
                36.1: 0, 34.9: 3, 35: 3, 35.1: 1, 35.9: 1, 36: 1, 37.9: 0, 38: 0, 38.1: 1, 38.9: 1,
                    39: 1, 39.1: 2,
                "100.4 °F": 0, "100.5 °F": 1,
            },
        },
        "bands": {"Low": [0, 3, 4], "Medium": [5, 6], "High": [7, 20]},
    },
    "phq-9": {
        "reach": (0, 27),
        "points": {
            **dict.fromkeys(
                [*PHQ_ITEMS, "self_harm"],
                in_order("Not at all", "Several days", "More than half the days", "Nearly every day"),
            ),
            "difficulty": dict.fromkeys(["", "0", "3"]),
        },
        "bands": {
            "None": [0, 3, 4], "Mild": [5, 8, 9], "Moderate": [10, 13, 14], "Moderately severe": [15, 18, 19],
            "Severe": [20, 27],
        },
    },
    "lace": {
        "reach": (0, 19),
        "points": {
            "length_of_stay": {0: 0, 0.9: 0, 1: 1, 2: 2, 3: 3, 4: 4, 5: 4, 6: 4, 7: 5, 8: 5, 13: 5,
                14: 7, 15: 7},
            "acute": yes(3),
            "charlson": {0: 0, 1: 1, 2: 2, 3: 3, 4: 5, 5: 5},
            "emergency_visits": {0: 0, 1: 1, 3: 3, 4: 4, 5: 4},
        },
        "bands": {"Low": [0, 3, 4], "Moderate": [5, 8, 9], "High": [10, 19]},
    },
    "timi-stemi": {
        "reach": (0, 14),
        "points": {
            "age": {64: 0, 64.999: 0, 65: 2, 66: 2, 74.999: 2, 75: 3, 76: 3},
            "dia": yes(1), "htn": yes(1), "pan": yes(1), "lbbb": yes(1), "late": yes(1),
            "sysbp": {101: 0, 100: 0, 99: 3, 0: 3},
            "pulse": {99: 0, 100: 0, 101: 2, 0: 0},
            "Killip": {"I": 0, "II": 2, "III": 2, "IV": 2},
            "weight": {67.1: 0, 67: 0, 66.9: 1, "148 lb": 0, "147 lb": 1},
            "miloc": {"inferior": 0, "other": 0, "anterior": 1},
        },
        "bands": {
            "0.8% mortality": [0], "1.6% mortality": [1], "2.2% mortality": [2], "4.4% mortality": [3],
            "7.3% mortality": [4], "12.4% mortality": [5], "16.1% mortality": [6], "23.4% mortality": [7],
            "26.8% mortality": [8], "35.9% mortality": [9, 10, 14],
        },
    },
    "acr-eular-ra": {
        "reach": (0, 10),
        "points": {
            "joints": {"one_large": 0, "several_large": 1, "few_small": 2, "several_small": 3, "many": 5},
            "serology": {"negative": 0, "low": 2, "high": 3},
            "acute_phase": yes(1),
            "duration": {5.9: 0, 6: 1, 6.1: 1},
        },
        "bands": {"Not classified as RA": [0, 5], "Classified as RA": [6, 7, 10]},
    },
    "clinical-trial-risk": {
        "reach": (0, 100),
        "base": -7 + 10 + 2,
        "points": {
            "disease": {"hiv": None, "tb": None},
            "phase": {2: 10, 1: 5, 1.5: 7.5, 2.5: 12.5, 3: 15, 4: 20},
            "participants": {9: 0, 99: 0, 100: 10, 101: 10, 299: 10, 300: 20, 301: 20},
            "arms": {1: 2, 2: 4, 4: 8, 5: 10, 6: 10},
            "analysis_plan": yes(26), "effect_estimate": yes(16), "international": yes(10),
                "simulation": yes(10),
        },
        "bands": {"High risk": [0, 39.5], "Medium risk": [40, 40.5, 49.5], "Low risk": [50, 50.5, 100]},
    },
    "student-dropout": {
        "reach": (0, 100),
        "base": 40,
        "points": {
            "good_grades": yes(5),
            "application": {"on_time": 0, "early": 35, "late": -10},
            "age": {18: 0, 17: 0, 19: 5, 21: 15, 22: 20, 23: 20},
            "low_income": yes(-10), "single_parent": yes(-10), "poor_attendance": yes(-10),
        },
        "bands": {"Higher risk": [0, 25], "Medium risk": [30, 35, 55], "Lower risk": [60, 65, 100]},
    },
    # Only its start, and the chance there, are published.
    "lead-scoring": {
        "reach": (0, 100),
        "base": 88,
        "points": {
            "sender": {"a@example.org": 0, "a@gmail.com": -30, "a@gmail.com.example.org": 0},
            "message": {
                "Hello": 0, "See https://example.org": -45, "Cheap SEO!": -13, "From Seoul": 0,
                "Dear Example Ltd,": 7, "We need a forecast.": 5,
            },
        },
        "bands": {"Cold": [0, 49], "Warm": [50, 51, 84], "Hot": [85, 86, 100]},
    },
    "chess-material": {
        "reach": (0, 8 + 30 + 30 + 50 + 81),
        "points": {
            "pawns": {0: 0, 1: 1, 8: 8}, "knights": {0: 0, 1: 3, 2: 6}, "bishops": {0: 0, 1: 3, 2: 6},
            "rooks": {0: 0, 1: 5, 2: 10}, "queens": {0: 0, 1: 9, 2: 18},
        },
        "bands": {},
    },
}  # fmt: skip


def base_case(name):
    return {key: next(iter(answers)) for key, answers in PUBLISHED[name]["points"].items()}

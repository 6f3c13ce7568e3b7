"""A torch module and calibration data in, a verified bundle out. No particular model is known here."""

"""Review by people, in Label Studio or in spreadsheets."""

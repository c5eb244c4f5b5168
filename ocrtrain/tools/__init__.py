"""Jobs on whole files that the commands and the stock-named launchers share."""

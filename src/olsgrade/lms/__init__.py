"""The grade sheets of four LMSs: taken in as rosters, and filled in for upload."""

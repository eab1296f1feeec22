<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE Prices SYSTEM "prices.dtd">
<Prices edition="south" currency="CHF">
<Price sku="T1" amount="11.25">CHF 11.25</Price>
<Price sku="T2" amount="12.25">CHF 12.25</Price>
</Prices>

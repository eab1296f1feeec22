<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE Prices SYSTEM "prices.dtd">
<Prices edition="north" currency="EUR">
<Price sku="T1" amount="1.50">€1.50</Price>
<Price sku="T2" amount="2.50">€2.50</Price>
</Prices>

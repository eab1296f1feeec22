<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE Tabs SYSTEM "tabs.dtd">
<Tabs>
<Tab sku="T1">CHF 11.25</Tab>
<Tab sku="T2">CHF 12.25</Tab>
</Tabs>

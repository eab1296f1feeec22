<!DOCTYPE table SYSTEM "catalog.dtd">
<table><tgroup cols="2"><colspec colname="a" colnum="1"/><colspec colname="b"/><thead><row><entry namest="a" nameend="b"/></row></thead>
<tbody><row id="x"><entry morerows="1"/><entry><Link target="x"/></entry></row><row><entry colname="b"/></row></tbody></tgroup></table>

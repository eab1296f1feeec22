<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE list [
<!ENTITY % core "<!ELEMENT name (#PCDATA)>">
%core;
<!ELEMENT list (name, (part | kit)+, note?)>
<!ELEMENT part (name, (size, unit?)*, see*)>
<!ELEMENT kit ((name, part+) | see)>
<!ELEMENT note (#PCDATA | see | name)*>
<!ELEMENT size (#PCDATA)>
<!ELEMENT unit ANY>
<!ELEMENT see EMPTY>
<!ATTLIST list version CDATA #FIXED "2" tags NMTOKENS #IMPLIED>
<!ATTLIST part id ID #REQUIRED stock (yes | no) "yes">
<!ATTLIST see to IDREF #REQUIRED also IDREFS #IMPLIED>
<!ENTITY maker "Müller &amp; Co">
<!ENTITY one "<size>1</size>">
]>
<list version="2" tags="a b">
<name>&maker; &#233;</name>
<part id="a" stock="no">
<name>Bolt</name>
&one;
<unit>kg</unit>
<size><![CDATA[<5]]></size>
<see to="b" also="a c"/>
</part>
<!-- kits -->
<kit>
<name>Set</name>
<part id="b"><name>Nut</name></part>
<part id="c"><name>Washer</name><?keep it?></part>
</kit>
<kit><see to="a"/></kit>
<note>Ask <see to="c"/> first</note>
</list>

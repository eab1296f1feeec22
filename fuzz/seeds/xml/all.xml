<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE a SYSTEM "a.dtd" [<!ENTITY % p "<!ENTITY e '<b>&#38;#60;</b>'>">%p;<!ENTITY t "x&#10;">
<!NOTATION n SYSTEM "n"><!ENTITY u SYSTEM "u" NDATA n><!ELEMENT a (#PCDATA|b|p:c)*><!ELEMENT b ((b,b?)+|p:c)>
<!ATTLIST a id ID #IMPLIED r IDREFS "x" k (x|y) #FIXED "x">]>
<a id=" x " xmlns="urn:d" xmlns:p="urn:p">&e;<![CDATA[<]]><p:c xmlns="" p:n='&t;&#xE9;' xml:lang="de"/><!--c--><?p q?></a>

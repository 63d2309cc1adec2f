"""What the usual dances are called in the Listen page's languages. The names are model-translated."""

OTHER_NAMES = {
    "waltz": "slow waltz, english waltz, pomalý valčík, anglický valčík, langsamer walzer, vals lento, "
    "vals inglés, valse lente, valse anglaise, valzer lento, valzer inglese, engelse wals, langzame wals, "
    "walc angielski, walc wolny, valsa lenta, valsa inglesa, медленный вальс, английский вальс, ワルツ, "
    "スローワルツ, 왈츠, 슬로우 왈츠, 華爾滋, 華爾茲, 慢華爾滋, 慢華爾茲",
    "viennese_waltz": "viennese, vienna waltz, valčík, vídeňský valčík, wiener walzer, vals vienés, "
    "valse viennoise, valzer viennese, weense wals, walc wiedeński, valsa vienense, венский вальс, "
    "ウィンナワルツ, ウインナワルツ, ウィンナーワルツ, ウインナーワルツ, ヴェニーズワルツ, ベニーズワルツ, "
    "비엔나 왈츠, 비엔니즈 왈츠, 維也納華爾滋, 維也納華爾茲",
    "tango": "танго, タンゴ, 탱고, 探戈",
    "foxtrot": "slow foxtrot, slowfox, foxtrott, slow foxtrott, langsamer foxtrott, fokstrot, foxtrote, "
    "фокстрот, медленный фокстрот, フォックストロット, スローフォックストロット, 폭스트롯, 폭스트로트, "
    "슬로우 폭스트롯, 狐步, 狐步舞",
    "quickstep": "квикстеп, быстрый фокстрот, クイックステップ, 퀵스텝, 快步, 快步舞",
    "chacha": "cha-cha-cha, ča-ča, ča-ča-ča, cza-cza, cza-cza-cza, ча-ча-ча, チャチャチャ, チャチャ, 차차차, "
    "차차, 恰恰, 恰恰恰, 恰恰舞",
    "samba": "самба, サンバ, 삼바, 森巴, 森巴舞, 桑巴",
    "rumba": "rhumba, rumba international, rumba american, rumba misc, румба, ルンバ, 룸바, 倫巴, 倫巴舞",
    "paso_doble": "paso, пасодобль, パソドブレ, 파소도블레, 鬥牛舞",
    "jive": "джайв, ジャイブ, ジャイヴ, 자이브, 捷舞, 牛仔舞",
    "salsa": "сальса, サルサ, 살사, 騷莎, 莎莎",
    "bachata": "бачата, バチャータ, 바차타, 巴恰塔",
    "merengue": "меренге, メレンゲ, 메렝게, 梅倫格",
    "cumbia": "кумбия, クンビア, 쿰비아, 昆比亞",
    "zouk": "зук, ズーク, 주크, 祖克",
    "polka": "polca, полька, ポルカ, 폴카, 波卡, 波爾卡",
    "hustle": "хастл, ハッスル, 허슬, 哈斯爾",
    "discofox": "дискофокс, ディスコフォックス, 디스코폭스, 迪斯可狐步",
    "nightclub": "найтклаб тустеп, ナイトクラブツーステップ, 나이트클럽 투스텝, 夜總會兩步舞",
    "two_step": "тустеп, ツーステップ, 투스텝, 兩步舞",
    "triple_two": "triple two-step, трипл ту, トリプルツー, 트리플 투, 三連兩步舞",
    "west_coast_swing": "wcswing, wcs, вест кост свинг, ウエストコーストスイング, 웨스트 코스트 스윙, "
    "西岸搖擺, 西岸搖擺舞",
    "east_coast_swing": "ecs, ист кост свинг, イーストコーストスイング, 이스트 코스트 스윙, 東岸搖擺, "
    "東岸搖擺舞",
    "jitterbug": "джиттербаг, ジルバ, 지르박, 지터벅, 吉魯巴",
    "boogie": "буги-вуги, ブギウギ, 부기우기, 布吉烏吉",
}
"""By the keys of `DANCES`, separated by commas."""

EITHER_WALTZ = "walzer, vals, valse, valzer, wals, walc, valsa, вальс"
"""Words that a school may use for the slow waltz or for the Viennese."""
